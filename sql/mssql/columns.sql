-- The columns of @table. An alias type is given as the type that it stands for.
SELECT c.name,
  REPLACE(COALESCE(TYPE_NAME(c.system_type_id), TYPE_NAME(c.user_type_id)), N'sysname', N'nvarchar') AS type,
  c.max_length, c.precision, c.scale, c.is_nullable, c.collation_name,
  CAST(CASE WHEN c.default_object_id <> 0 THEN 1 ELSE 0 END AS bit) AS has_default
FROM sys.columns AS c
WHERE c.object_id = OBJECT_ID(@table)
ORDER BY c.column_id;
