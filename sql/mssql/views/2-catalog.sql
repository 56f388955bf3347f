-- The catalog's tables, with the names and columns that SSIS gives them. docs/catalog.md describes them.

CREATE VIEW internal.steps AS
SELECT executable_id, executable_name, package_path, source_type
FROM (VALUES
  (1, N'Package', N'\Package', 30),
  (2, N'Find', N'\Package\Find', 40),
  (3, N'Files', N'\Package\Files', 50),
  (4, N'Load', N'\Package\Files\Load', 60),
  (5, N'Retire', N'\Package\Files\Retire', 40)
) AS steps (executable_id, executable_name, package_path, source_type);
GO

CREATE VIEW internal.caller AS
SELECT CASE WHEN IS_MEMBER(N'etl_logreader') = 1 OR IS_MEMBER(N'db_owner') = 1 OR IS_MEMBER(N'db_datareader') = 1
  THEN 1 ELSE 0 END AS sees_all;
GO

-- Every view of the catalog goes through this one.
CREATE VIEW internal.visible_operations AS
SELECT o.*
FROM internal.operations AS o
WHERE o.login_name = SUSER_SNAME() OR (SELECT sees_all FROM internal.caller) = 1;
GO

CREATE VIEW catalog.statuses AS
SELECT status, status_name
FROM (VALUES
  (1, N'created'), (2, N'running'), (3, N'canceled'), (4, N'failed'), (5, N'pending'),
  (6, N'ended unexpectedly'), (7, N'succeeded'), (8, N'stopping'), (9, N'completed')
) AS statuses (status, status_name);
GO

CREATE VIEW catalog.operations AS
SELECT operation_id, operation_type, status, created_time, start_time, end_time, caller_name, machine_name, process_id,
  execution_guid AS operation_guid, package_name AS object_name, version, outcome, purged_time
FROM internal.visible_operations;
GO

CREATE VIEW catalog.executions AS
SELECT operation_id AS execution_id, N'moss-etl' AS folder_name, N'moss-etl' AS project_name, package_name,
  CAST(NULL AS bigint) AS project_lsn, CAST(NULL AS nvarchar(128)) AS environment_folder_name,
  CAST(NULL AS nvarchar(128)) AS environment_name, login_name AS executed_as_name,
  CAST(SERVERPROPERTY('ServerName') AS nvarchar(128)) AS server_name,
  operation_type, status, created_time, start_time, end_time, caller_name, machine_name, process_id,
  execution_guid, version, outcome
FROM internal.visible_operations
WHERE operation_type = 200;
GO

CREATE VIEW catalog.validations AS
SELECT operation_id AS validation_id, package_name AS object_name, status, start_time, end_time, caller_name, machine_name
FROM internal.visible_operations
WHERE operation_type = 301;
GO

CREATE VIEW catalog.audit AS
SELECT a.execution_id AS audit_id, o.package_name, a.row_count, a.execution_id,
  a.row_count + a.rows_bounced + a.rows_rejected AS rows_read, a.rows_bounced, a.rows_rejected
FROM internal.audit AS a
JOIN internal.visible_operations AS o ON o.operation_id = a.execution_id;
GO

CREATE VIEW catalog.execution_parameter_values AS
SELECT CAST(p.execution_id AS bigint) * 1000 + p.parameter_no AS execution_parameter_id, p.execution_id, p.object_type,
  p.parameter_data_type, p.parameter_name, p.parameter_value, p.sensitive
FROM internal.execution_parameter_values AS p
JOIN internal.visible_operations AS o ON o.operation_id = p.execution_id;
GO

CREATE VIEW catalog.executables AS
SELECT s.executable_id, o.operation_id AS execution_id, s.executable_name,
  CAST(LEFT(CAST(o.package_guid AS varchar(36)), 35) + CAST(s.executable_id AS varchar(1)) AS uniqueidentifier)
    AS executable_guid,
  o.package_name, s.package_path
FROM internal.visible_operations AS o
JOIN internal.steps AS s ON o.operation_type = 200 OR s.executable_id = 1;
GO

-- A difference in milliseconds alone would overflow after 24 days.
CREATE VIEW catalog.executable_statistics AS
SELECT t.statistics_id, t.execution_id, t.executable_id,
  COALESCE(N'\Package\Files[' + CAST(t.pass AS nvarchar(10)) + N']\' + s.executable_name, s.package_path) AS execution_path,
  t.start_time, t.end_time,
  CAST(DATEDIFF(second, t.start_time, t.end_time) AS bigint) * 1000
    + DATEPART(millisecond, t.end_time) - DATEPART(millisecond, t.start_time) AS execution_duration,
  t.execution_result
FROM internal.executable_statistics AS t
JOIN internal.visible_operations AS o ON o.operation_id = t.execution_id
JOIN internal.steps AS s ON s.executable_id = t.executable_id;
GO

CREATE VIEW catalog.event_messages AS
SELECT m.event_message_id, m.execution_id AS operation_id, m.message_time, m.message_type,
  s.source_type AS message_source_type, m.message, o.package_name, m.event_name, s.executable_name AS message_source_name,
  CAST(LEFT(CAST(o.package_guid AS varchar(36)), 35) + CAST(s.executable_id AS varchar(1)) AS uniqueidentifier)
    AS message_source_id,
  m.subcomponent_name, s.package_path,
  COALESCE(N'\Package\Files[' + CAST(m.pass AS nvarchar(10)) + N']\' + s.executable_name, s.package_path) AS execution_path,
  m.message_code
FROM internal.event_messages AS m
JOIN internal.visible_operations AS o ON o.operation_id = m.execution_id
JOIN internal.steps AS s ON s.executable_id = m.executable_id;
GO

CREATE VIEW catalog.operation_messages AS
SELECT event_message_id AS operation_message_id, operation_id, message_time, message_type, message_source_type, message
FROM catalog.event_messages;
GO

-- SSIS numbers the kinds of context in its own way: 10 task, 20 data flow, 50 foreach loop, 60 package.
CREATE VIEW catalog.event_message_context AS
SELECT c.context_id, c.event_message_id, 0 AS context_depth, s.package_path,
  CASE s.source_type WHEN 40 THEN 10 WHEN 60 THEN 20 WHEN 50 THEN 50 ELSE 60 END AS context_type,
  s.executable_name AS context_source_name, c.property_name, c.property_value
FROM internal.event_message_context AS c
JOIN internal.visible_operations AS o ON o.operation_id = c.execution_id
JOIN internal.steps AS s ON s.executable_id = c.executable_id;
GO

CREATE VIEW catalog.execution_component_phases AS
SELECT p.phase_stats_id, p.execution_id, o.package_name, N'Load' AS task_name, p.subcomponent_name, p.phase,
  p.start_time, p.end_time, N'\Package\Files[' + CAST(p.pass AS nvarchar(10)) + N']\Load' AS execution_path
FROM internal.execution_component_phases AS p
JOIN internal.visible_operations AS o ON o.operation_id = p.execution_id;
GO

CREATE VIEW catalog.execution_data_statistics AS
SELECT d.data_stats_id, d.execution_id, o.package_name, N'Load' AS task_name,
  d.source_component_name + N' to ' + d.destination_component_name AS dataflow_path_name,
  d.source_component_name, d.destination_component_name, d.rows_sent, d.created_time,
  N'\Package\Files[' + CAST(d.pass AS nvarchar(10)) + N']\Load' AS execution_path
FROM internal.execution_data_statistics AS d
JOIN internal.visible_operations AS o ON o.operation_id = d.execution_id;
GO

-- A row of the SSIS package has no log and no run.
CREATE VIEW catalog.lineage AS
SELECT u.id, u.[time], u.webapp, u.sitecollection, u.url, u.[user], u.referral, u.command, u.useragent, u.querystring,
  u.webid, u.status, u.bytes, u.flags, u.file_id, u.file_offset, u.execution_id,
  l.path, CAST(CASE WHEN f.file_id IS NULL THEN 0 ELSE 1 END AS bit) AS fixed, o.execution_guid, o.package_name, o.version,
  o.start_time AS execution_start_time, o.machine_name, o.caller_name AS user_name,
  CASE o.operation_type WHEN 200 THEN N'Load' WHEN 1003 THEN N'Fix' END AS task_name
FROM dbo.UsageLog AS u
LEFT JOIN internal.logs AS l ON l.file_id = u.file_id
LEFT JOIN internal.visible_operations AS o ON o.operation_id = u.execution_id
LEFT JOIN (SELECT DISTINCT file_id, file_offset FROM internal.rejections WHERE state = N'fixed') AS f
  ON f.file_id = u.file_id AND f.file_offset = u.file_offset
WHERE o.operation_id IS NOT NULL OR (SELECT sees_all FROM internal.caller) = 1;
GO
