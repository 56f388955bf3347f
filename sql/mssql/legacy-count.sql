SELECT COUNT_BIG(*) AS row_count FROM dbo.UsageLog WHERE file_id IS NULL AND [time] >= @day AND [time] < @next_day;
