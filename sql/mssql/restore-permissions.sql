-- Puts back what save-permissions.sql noted, on each view that was dropped and created again.
-- Permissions on whole views go first, since those would remove the ones on single columns.
DECLARE @statement nvarchar(max);
DECLARE statements CURSOR LOCAL FOR
  SELECT CASE state WHEN 'D' THEN N'DENY ' WHEN 'R' THEN N'REVOKE ' ELSE N'GRANT ' END + permission_name
    + N' ON ' + view_name + COALESCE(N' (' + QUOTENAME(column_name) + N')', N'')
    + N' TO ' + QUOTENAME(grantee) + CASE state WHEN 'W' THEN N' WITH GRANT OPTION' ELSE N'' END
  FROM #view_permissions
  WHERE OBJECT_ID(view_name) <> old_object_id
  ORDER BY CASE WHEN column_name IS NULL THEN 0 ELSE 1 END;
OPEN statements;
FETCH NEXT FROM statements INTO @statement;
WHILE @@FETCH_STATUS = 0
BEGIN
  EXEC (@statement);
  FETCH NEXT FROM statements INTO @statement;
END;
CLOSE statements;
DEALLOCATE statements;
DROP TABLE #view_permissions;
GO
