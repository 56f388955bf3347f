DELETE FROM UsageLog WHERE file_id = @file_id AND file_offset IN (@list)
