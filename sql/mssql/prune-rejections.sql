-- The rejections of days before @before that still have their bytes. A comparison would take zeros for none.
SELECT r.error_id, r.state
FROM internal.rejections AS r
JOIN internal.logs AS l ON l.file_id = r.file_id
WHERE l.day < @before AND DATALENGTH(r.raw_bytes) > 0
