-- Dropping a view drops its permissions. This notes those on all views, for restore-permissions.sql.
SELECT QUOTENAME(SCHEMA_NAME(v.schema_id)) + N'.' + QUOTENAME(v.name) COLLATE DATABASE_DEFAULT AS view_name,
  v.object_id AS old_object_id,
  CAST(p.state AS char(1)) COLLATE DATABASE_DEFAULT AS state,
  CAST(p.permission_name AS nvarchar(128)) COLLATE DATABASE_DEFAULT AS permission_name,
  CAST(COL_NAME(p.major_id, p.minor_id) AS nvarchar(128)) COLLATE DATABASE_DEFAULT AS column_name,
  CAST(USER_NAME(p.grantee_principal_id) AS nvarchar(128)) COLLATE DATABASE_DEFAULT AS grantee
INTO #view_permissions
FROM sys.database_permissions AS p
JOIN sys.views AS v ON v.object_id = p.major_id
WHERE p.class = 1;
GO
