-- One try for the lock @name. It belongs to the session, so it outlasts transactions and ends with the connection.
DECLARE @result int;
EXEC @result = sp_getapplock @Resource = @name, @LockMode = 'Exclusive', @LockOwner = 'Session', @LockTimeout = 0;
SELECT @result AS result;
