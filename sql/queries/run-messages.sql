-- A run's messages. Unless @everything is 1: errors, warnings, and what was not said by a pass of Files.
SELECT message_time, event_name, execution_path, message
FROM "catalog".event_messages
WHERE operation_id = @id
  AND (@everything = 1 OR message_type IN (100, 110, 120) OR (message_type = 70 AND message_source_name IN ('Package', 'Find')))
ORDER BY event_message_id
OFFSET 0 ROWS FETCH NEXT @most ROWS ONLY
