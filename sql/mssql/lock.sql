-- One try for the lock @name. It belongs to the session, so it outlasts transactions and ends with the connection.
-- Three things here are for Babelfish, and cost SQL Server nothing. Its locks are shared by all databases. It returns
-- -999, which means a wrong call, for a lock that is held. And it crashes at a session's fifth failed try unless an
-- error is raised after each.
DECLARE @resource nvarchar(255) = @name + N' in ' + CAST(DB_ID() AS nvarchar(10));
DECLARE @result int;
EXEC @result = sp_getapplock @Resource = @resource, @LockMode = 'Exclusive', @LockOwner = 'Session', @LockTimeout = 0;
IF @result = -999 AND SERVERPROPERTY('Babelfish') IS NULL THROW 50003, N'sp_getapplock refused the call.', 1;
IF @result < 0 THROW 50001, N'Another session holds the lock.', 1;
