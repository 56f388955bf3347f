-- The roles. They have no members: add users with ALTER ROLE ... ADD MEMBER.
CREATE ROLE etl_loader;
GO
CREATE ROLE etl_reader;
GO
CREATE ROLE etl_logreader;
GO

-- A load adds hits and counts them before it deletes a file. It can't change or remove one.
GRANT SELECT, INSERT ON dbo.UsageLog TO etl_loader;
GRANT SELECT, INSERT ON dbo.sysssislog TO etl_loader;
GRANT SELECT ON SCHEMA::internal TO etl_loader;
GRANT UPDATE ON internal.counters TO etl_loader;
-- The ledger's rows are replaced, not updated. A rejection is never removed.
GRANT INSERT, DELETE ON internal.logs TO etl_loader;
GRANT INSERT, DELETE ON internal.segments TO etl_loader;
GRANT INSERT, UPDATE, DELETE ON internal.files TO etl_loader;
GRANT INSERT, UPDATE ON internal.rejections TO etl_loader;
-- In the catalog, DELETE is for --log-retention.
GRANT INSERT, UPDATE, DELETE ON internal.operations TO etl_loader;
GRANT INSERT, UPDATE, DELETE ON internal.audit TO etl_loader;
GRANT INSERT, DELETE ON internal.execution_parameter_values TO etl_loader;
GRANT INSERT, DELETE ON internal.executable_statistics TO etl_loader;
GRANT INSERT, DELETE ON internal.event_messages TO etl_loader;
GRANT INSERT, DELETE ON internal.event_message_context TO etl_loader;
GRANT INSERT, DELETE ON internal.execution_component_phases TO etl_loader;
GRANT INSERT, DELETE ON internal.execution_data_statistics TO etl_loader;
GO

-- The grants on views are in views/9-grants.sql.
GRANT SELECT ON dbo.UsageLog TO etl_reader;
GO

-- The catalog's views show every run to etl_logreader, and to the other two roles only their own.
GRANT SELECT ON SCHEMA::catalog TO etl_logreader;
GRANT SELECT ON SCHEMA::catalog TO etl_loader;
GRANT SELECT ON SCHEMA::catalog TO etl_reader;
GRANT SELECT ON dbo.sysssislog TO etl_logreader;
GRANT SELECT ON dbo.sysdtslog90 TO etl_logreader;

-- Every command first reads the schema's version.
GRANT SELECT ON internal.migrations TO etl_reader;
GRANT SELECT ON internal.migrations TO etl_logreader;
GO

INSERT INTO internal.migrations (version, applied_time) VALUES (5, SYSDATETIMEOFFSET());
