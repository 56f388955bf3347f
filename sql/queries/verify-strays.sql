-- Rows that belong to no log. Those of the SSIS package have no file_id.
SELECT u.file_id, COUNT(*) AS row_count
FROM UsageLog AS u
WHERE NOT EXISTS (SELECT 1 FROM internal.logs AS l WHERE l.file_id = u.file_id)
GROUP BY u.file_id
ORDER BY u.file_id
