-- Makes the table that replaced rows move to. The lock keeps two loaders from making it at once.
DECLARE @result int = 0;
IF OBJECT_ID(N'dbo.UsageLog_legacy') IS NULL
  EXEC @result = sp_getapplock @Resource = N'moss-etl legacy table', @LockMode = 'Exclusive', @LockOwner = 'Transaction';
IF @result = -999 THROW 50003, N'sp_getapplock refused the call.', 1;
IF @result < 0 THROW 50002, N'The wait for a lock ended in a deadlock or a time-out.', 1;
-- With a UNION, a column that was an identity is a plain one in the copy.
IF OBJECT_ID(N'dbo.UsageLog_legacy') IS NULL
  SELECT * INTO dbo.UsageLog_legacy
  FROM (SELECT * FROM dbo.UsageLog WHERE 1 = 0 UNION ALL SELECT * FROM dbo.UsageLog WHERE 1 = 0) AS shape;
