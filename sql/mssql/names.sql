-- Every name that a script could collide with.
SELECT CAST(SCHEMA_NAME(schema_id) + N'.' + name AS nvarchar(300)) COLLATE DATABASE_DEFAULT AS name,
  CAST(type AS nvarchar(2)) COLLATE DATABASE_DEFAULT AS type
FROM sys.objects
WHERE SCHEMA_NAME(schema_id) IN (N'dbo', N'internal', N'catalog')
UNION ALL
SELECT CAST(N'schema ' + name AS nvarchar(300)) COLLATE DATABASE_DEFAULT, N'' FROM sys.schemas
UNION ALL
SELECT CAST(N'role ' + name AS nvarchar(300)) COLLATE DATABASE_DEFAULT, N'' FROM sys.database_principals;
