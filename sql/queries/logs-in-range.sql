SELECT file_id, day, web_application, server, path, wss_version, header_bytes, block_at, last_offset, record_count,
  row_count, pruned_count, rejection_count, execution_id
FROM internal.logs
WHERE file_id BETWEEN @first AND @last
ORDER BY file_id
