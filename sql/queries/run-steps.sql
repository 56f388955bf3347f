-- Each step of a run, with its passes taken together.
SELECT executable_id, COUNT(*) AS passes, min(start_time) AS start_time, max(end_time) AS end_time,
  SUM(CASE execution_result WHEN 1 THEN 1 ELSE 0 END) AS failed,
  SUM(CASE execution_result WHEN 2 THEN 1 ELSE 0 END) AS completed,
  SUM(CASE execution_result WHEN 3 THEN 1 ELSE 0 END) AS canceled
FROM "catalog".executable_statistics
WHERE execution_id = @id
GROUP BY executable_id
