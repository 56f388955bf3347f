SELECT file_id, path, day, server, row_count AS "rows", state, reason, archive_path, machine
FROM internal.files
ORDER BY CASE WHEN day IS NULL THEN 1 ELSE 0 END, day, path, machine
