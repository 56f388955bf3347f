-- The SSIS package's rows, which belong to no log.
SELECT COUNT(*) AS row_count FROM UsageLog WHERE file_id IS NULL AND "time" < @before
