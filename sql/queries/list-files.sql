SELECT file_id, path, day, server, row_count AS "rows", state, reason, archive_path, machine
FROM internal.files
ORDER BY day, path, machine
