-- Gives the SSIS package's table the new columns. Its rows keep their values, and have NULL in these.
ALTER TABLE dbo.UsageLog ADD webid uniqueidentifier NULL;
ALTER TABLE dbo.UsageLog ADD status int NULL;
ALTER TABLE dbo.UsageLog ADD bytes bigint NULL;
ALTER TABLE dbo.UsageLog ADD flags int NULL;
ALTER TABLE dbo.UsageLog ADD file_id int NULL;
ALTER TABLE dbo.UsageLog ADD file_offset bigint NULL;
ALTER TABLE dbo.UsageLog ADD execution_id int NULL;
GO

-- Finds a log's rows, and the old rows of a day. The NULLs rule out a unique index, and a filtered one would break
-- any job that writes to the table with QUOTED_IDENTIFIER off.
CREATE INDEX UsageLog_log ON dbo.UsageLog (file_id, [time]) INCLUDE (file_offset);
