DECLARE @resource nvarchar(255) = @name + N' in ' + CAST(DB_ID() AS nvarchar(10));
EXEC sp_releaseapplock @Resource = @resource, @LockOwner = 'Session';
