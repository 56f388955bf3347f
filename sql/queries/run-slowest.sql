-- A run's longest passes, each with the first thing that it said, which names its file.
SELECT t.execution_path, t.execution_duration AS duration_ms,
  (SELECT m.message FROM "catalog".event_messages AS m WHERE m.event_message_id = (
    SELECT min(f.event_message_id) FROM "catalog".event_messages AS f
    WHERE f.operation_id = @id AND f.execution_path = t.execution_path AND f.message_type IN (70, 110, 120)
  )) AS message
FROM (
  SELECT statistics_id, execution_path, execution_duration
  FROM "catalog".executable_statistics
  WHERE execution_id = @id AND executable_id > 3
  ORDER BY execution_duration DESC, statistics_id
  OFFSET 0 ROWS FETCH NEXT 5 ROWS ONLY
) AS t
ORDER BY t.execution_duration DESC, t.statistics_id
