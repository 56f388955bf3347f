SELECT file_id, record_count FROM internal.logs ORDER BY file_id
