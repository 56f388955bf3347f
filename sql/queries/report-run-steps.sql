-- A step that ran for each file is one row.
SELECT t.execution_id, e.package_path, t.passes, t.failures, t.milliseconds
FROM (
  SELECT execution_id, executable_id, COUNT(*) AS passes, COUNT(CASE WHEN execution_result = 1 THEN 1 END) AS failures,
    SUM(CAST(execution_duration AS bigint)) AS milliseconds
  FROM catalog.executable_statistics
  WHERE execution_id >= @first_run
  GROUP BY execution_id, executable_id
) AS t
JOIN catalog.executables AS e ON e.execution_id = t.execution_id AND e.executable_id = t.executable_id
ORDER BY t.execution_id, t.executable_id
