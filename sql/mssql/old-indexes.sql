-- Each column of each index on UsageLog.
SELECT i.name AS index_name, i.is_unique, i.is_primary_key, i.is_unique_constraint, c.name AS column_name,
  ic.is_included_column
FROM sys.indexes AS i
JOIN sys.index_columns AS ic ON ic.object_id = i.object_id AND ic.index_id = i.index_id
JOIN sys.columns AS c ON c.object_id = ic.object_id AND c.column_id = ic.column_id
WHERE i.object_id = OBJECT_ID(N'dbo.UsageLog')
ORDER BY i.name, ic.key_ordinal;
