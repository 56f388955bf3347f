-- Keeps two loaders from altering UsageLog_legacy at once.
EXEC sp_getapplock @Resource = N'moss-etl legacy table', @LockMode = 'Exclusive', @LockOwner = 'Transaction';
