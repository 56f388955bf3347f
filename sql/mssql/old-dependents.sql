-- The constraints, triggers and statistics of UsageLog, and the views and routines that name it.
SELECT CAST(o.type_desc AS nvarchar(60)) COLLATE DATABASE_DEFAULT AS kind,
  CAST(SCHEMA_NAME(o.schema_id) + N'.' + o.name AS nvarchar(300)) COLLATE DATABASE_DEFAULT AS name
FROM sys.objects AS o
WHERE (o.parent_object_id = OBJECT_ID(N'dbo.UsageLog') AND o.type NOT IN ('PK', 'UQ'))
  OR o.object_id IN (SELECT m.object_id FROM sys.sql_modules AS m WHERE LOWER(m.definition) LIKE N'%usagelog%')
UNION ALL
SELECT N'STATISTICS', CAST(s.name AS nvarchar(300)) COLLATE DATABASE_DEFAULT
FROM sys.stats AS s
WHERE s.object_id = OBJECT_ID(N'dbo.UsageLog') AND s.user_created = 1
ORDER BY kind, name;
