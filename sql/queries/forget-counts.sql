SELECT file_id, COUNT(*) AS row_count FROM UsageLog WHERE file_id IN (@list) GROUP BY file_id
