SELECT error_id, file_offset, span_start, span_end, code, state
FROM internal.rejections
WHERE file_id = @file_id AND span_end > @from_offset AND span_start < @to_offset
