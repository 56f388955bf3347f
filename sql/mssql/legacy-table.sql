-- Makes the table that replaced rows move to. The lock keeps two loaders from making it at once.
IF OBJECT_ID(N'dbo.UsageLog_legacy') IS NULL
  EXEC sp_getapplock @Resource = N'moss-etl legacy table', @LockMode = 'Exclusive', @LockOwner = 'Transaction';
-- With a UNION, a column that was an identity is a plain one in the copy.
IF OBJECT_ID(N'dbo.UsageLog_legacy') IS NULL
  SELECT * INTO dbo.UsageLog_legacy
  FROM (SELECT * FROM dbo.UsageLog WHERE 1 = 0 UNION ALL SELECT * FROM dbo.UsageLog WHERE 1 = 0) AS shape;
