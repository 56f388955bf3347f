-- The day of the last row that the SSIS package loaded. Only its rows have no file_id.
SELECT CAST(MAX([time]) AS date) AS day FROM dbo.UsageLog WHERE file_id IS NULL;
