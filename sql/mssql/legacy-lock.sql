-- Keeps two loaders from altering UsageLog_legacy at once. sp_getapplock raises no error when it fails.
DECLARE @result int;
EXEC @result = sp_getapplock @Resource = N'moss-etl legacy table', @LockMode = 'Exclusive', @LockOwner = 'Transaction';
IF @result = -999 THROW 50003, N'sp_getapplock refused the call.', 1;
IF @result < 0 THROW 50002, N'The wait for a lock ended in a deadlock or a time-out.', 1;
