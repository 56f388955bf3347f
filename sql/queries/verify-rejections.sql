-- Bytes that the table does not hold as they were written.
SELECT r.file_id, l.day, l.path, r.state, COUNT(*) AS rejections
FROM internal.rejections AS r
JOIN internal.logs AS l ON l.file_id = r.file_id
WHERE r.state IN ('open', 'dismissed', 'ignored')
GROUP BY r.file_id, l.day, l.path, r.state
ORDER BY r.file_id, r.state
