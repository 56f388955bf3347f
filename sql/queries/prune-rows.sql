DELETE FROM UsageLog WHERE file_id IN (@list) AND file_offset >= @from_offset AND file_offset < @to_offset
