-- The columns of @table. An alias type is given as the type that it stands for.
SELECT c.name, TYPE_NAME(c.system_type_id) AS type, c.max_length, c.precision, c.scale, c.is_nullable, c.collation_name
FROM sys.columns AS c
WHERE c.object_id = OBJECT_ID(@table)
ORDER BY c.column_id;
