-- 0 and '' choose everything. A path stands for each rejection of its log.
SELECT r.error_id, r.path, r.file_offset, r.code, r.column_name AS "column", r.message, r.execution_id, r.file_id, l.day,
  r.state, o.caller_name AS closed_by, o.start_time AS closed_time, r.closed_execution_id, r.closed_note
FROM internal.rejections AS r
JOIN internal.logs AS l ON l.file_id = r.file_id
LEFT JOIN internal.operations AS o ON o.operation_id = r.closed_execution_id
WHERE (@state = '' OR r.state = @state)
  AND (@error_id = 0 OR r.error_id = @error_id)
  AND (@execution_id = 0 OR r.execution_id = @execution_id)
  AND (@code = '' OR r.code = @code)
  AND (@file_id = 0 OR r.file_id = @file_id)
  AND (@path = '' OR r.path = @path
    OR r.file_id IN (SELECT f.file_id FROM internal.files AS f WHERE f.path = @path OR f.archive_path = @path))
ORDER BY r.error_id
