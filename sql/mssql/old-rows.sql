-- How many rows the SSIS package left, and the days that they carry.
SELECT COUNT_BIG(*) AS row_count, CAST(MIN([time]) AS date) AS first_day, CAST(MAX([time]) AS date) AS last_day
FROM dbo.UsageLog;
