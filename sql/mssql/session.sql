-- Runs at each login. With XACT_ABORT, any error ends the whole transaction. The rest undoes what a server's
-- "user options" or a login's language may have set.
SET XACT_ABORT ON;
SET NOCOUNT OFF;
SET IMPLICIT_TRANSACTIONS OFF;
SET ARITHABORT ON;
SET DATEFORMAT mdy;

-- The queries that both stores share name UsageLog with no schema, so no other table may answer to that.
SELECT DB_NAME() AS database_name,
  CASE WHEN OBJECT_ID(N'UsageLog') <> COALESCE(OBJECT_ID(N'dbo.UsageLog'), 0) THEN SCHEMA_NAME() END AS hiding_schema;
