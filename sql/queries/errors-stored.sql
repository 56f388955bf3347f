SELECT r.error_id, r.file_id, r.path, r.file_offset, r.span_start, r.span_end, r.code, r.column_name, r.state,
  r.raw_bytes, r.execution_id, l.day, l.wss_version, l.header_bytes, l.block_at
FROM internal.rejections AS r
JOIN internal.logs AS l ON l.file_id = r.file_id
WHERE r.error_id IN (@list)
ORDER BY r.file_id, r.file_offset
