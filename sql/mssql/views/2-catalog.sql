-- The catalog's tables, with the names and columns that SSIS gives them. docs/ssis/catalog.md describes them.
-- A column is NULL where SSIS's concept has no meaning here. There is one folder and one project, each with the id 1.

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

-- The project's version is that of moss-etl. As one number, 1.2.3 is 1002003.
CREATE VIEW internal.versioned_operations AS
SELECT o.*, CAST(version_major AS bigint) * 1000000 + version_minor * 1000 + version_build AS project_lsn
FROM (
  SELECT *, TRY_CAST(PARSENAME(version, 3) AS int) AS version_major,
    TRY_CAST(PARSENAME(version, 2) AS int) AS version_minor,
    TRY_CAST(PARSENAME(version, 1) AS int) AS version_build
  FROM internal.visible_operations
) AS o;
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
  execution_guid AS operation_guid, package_name AS object_name, version, outcome, purged_time,
  CASE operation_type WHEN 200 THEN 20 WHEN 301 THEN 30 END AS object_type,
  CASE WHEN operation_type IN (200, 301) THEN 1 END AS object_id,
  CAST(NULL AS varbinary(85)) AS caller_sid, CAST(NULL AS varbinary(85)) AS stopped_by_sid,
  CAST(NULL AS nvarchar(128)) AS stopped_by_name, CAST(SERVERPROPERTY('ServerName') AS nvarchar(128)) AS server_name
FROM internal.visible_operations;
GO

CREATE VIEW catalog.executions AS
SELECT operation_id AS execution_id, N'moss-etl' AS folder_name, N'moss-etl' AS project_name, package_name,
  project_lsn, CAST(NULL AS nvarchar(128)) AS environment_folder_name,
  CAST(NULL AS nvarchar(128)) AS environment_name, login_name AS executed_as_name,
  CAST(SERVERPROPERTY('ServerName') AS nvarchar(128)) AS server_name,
  operation_type, status, created_time, start_time, end_time, caller_name, machine_name, process_id,
  execution_guid, version, outcome,
  CAST(NULL AS bigint) AS reference_id, CAST(NULL AS char(1)) AS reference_type,
  SUSER_SID(login_name) AS executed_as_sid, CAST(0 AS bit) AS use32bitruntime, 20 AS object_type, 1 AS object_id,
  CAST(NULL AS varbinary(85)) AS caller_sid, CAST(NULL AS varbinary(85)) AS stopped_by_sid,
  CAST(NULL AS nvarchar(128)) AS stopped_by_name, CAST(NULL AS uniqueidentifier) AS dump_id,
  (SELECT TRY_CAST(parameter_value AS bigint) FROM internal.execution_parameter_values
    WHERE execution_id = operation_id AND parameter_name = N'total_physical_memory_kb') AS total_physical_memory_kb,
  (SELECT TRY_CAST(parameter_value AS bigint) FROM internal.execution_parameter_values
    WHERE execution_id = operation_id AND parameter_name = N'available_physical_memory_kb') AS available_physical_memory_kb,
  CAST(NULL AS bigint) AS total_page_file_kb, CAST(NULL AS bigint) AS available_page_file_kb,
  (SELECT TRY_CAST(parameter_value AS int) FROM internal.execution_parameter_values
    WHERE execution_id = operation_id AND parameter_name = N'cpu_count') AS cpu_count
FROM internal.versioned_operations
WHERE operation_type = 200;
GO

CREATE VIEW catalog.validations AS
SELECT operation_id AS validation_id, package_name AS object_name, status, start_time, end_time, caller_name, machine_name,
  'D' AS environment_scope, 'F' AS validate_type, N'moss-etl' AS folder_name, N'moss-etl' AS project_name, project_lsn,
  CAST(0 AS bit) AS use32bitruntime, CAST(NULL AS bigint) AS reference_id, operation_type, 30 AS object_type, 1 AS object_id,
  process_id, CAST(NULL AS varbinary(85)) AS caller_sid, CAST(NULL AS varbinary(85)) AS stopped_by_sid,
  CAST(NULL AS nvarchar(128)) AS stopped_by_name, CAST(NULL AS uniqueidentifier) AS dump_id,
  CAST(SERVERPROPERTY('ServerName') AS nvarchar(128)) AS server_name
FROM internal.versioned_operations
WHERE operation_type = 301;
GO

CREATE VIEW catalog.audit AS
SELECT a.execution_id AS audit_id, o.package_name, a.row_count, a.execution_id,
  a.row_count + a.rows_bounced + a.rows_rejected AS rows_read, a.rows_bounced, a.rows_rejected
FROM internal.audit AS a
JOIN internal.visible_operations AS o ON o.operation_id = a.execution_id;
GO

-- Rows of object_type 0 describe the machine, and are shown by catalog.executions.
CREATE VIEW catalog.execution_parameter_values AS
SELECT CAST(p.execution_id AS bigint) * 1000 + p.parameter_no AS execution_parameter_id, p.execution_id, p.object_type,
  p.parameter_data_type, p.parameter_name, p.parameter_value, p.sensitive,
  CAST(0 AS bit) AS required, CAST(1 AS bit) AS value_set, CAST(NULL AS bit) AS runtime_override
FROM internal.execution_parameter_values AS p
JOIN internal.visible_operations AS o ON o.operation_id = p.execution_id
WHERE p.object_type <> 0;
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
  t.execution_result,
  CAST(NULL AS nvarchar(max)) AS execution_value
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
  m.message_code,
  CAST(NULL AS bigint) AS extended_info_id, CAST(NULL AS int) AS threadID
FROM internal.event_messages AS m
JOIN internal.visible_operations AS o ON o.operation_id = m.execution_id
JOIN internal.steps AS s ON s.executable_id = m.executable_id;
GO

CREATE VIEW catalog.operation_messages AS
SELECT event_message_id AS operation_message_id, operation_id, message_time, message_type, message_source_type, message,
  CAST(NULL AS bigint) AS extended_info_id
FROM catalog.event_messages;
GO

-- SSIS numbers the kinds of context in its own way: 10 task, 20 data flow, 50 foreach loop, 60 package.
CREATE VIEW catalog.event_message_context AS
SELECT c.context_id, c.event_message_id, 0 AS context_depth, s.package_path,
  CASE s.source_type WHEN 40 THEN 10 WHEN 60 THEN 20 WHEN 50 THEN 50 ELSE 60 END AS context_type,
  s.executable_name AS context_source_name, c.property_name, c.property_value,
  CAST(LEFT(CAST(o.package_guid AS varchar(36)), 35) + CAST(s.executable_id AS varchar(1)) AS uniqueidentifier)
    AS context_source_id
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
  N'\Package\Files[' + CAST(d.pass AS nvarchar(10)) + N']\Load' AS execution_path,
  concat(N'Paths[', d.source_component_name, N'.', d.destination_component_name, N']') AS dataflow_path_id_string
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

-- Microsoft documents the key as id, and SSISDB calls it folder_id.
CREATE VIEW catalog.folders AS
SELECT 1 AS folder_id, 1 AS id, N'moss-etl' AS name, CAST(NULL AS nvarchar(1024)) AS description,
  CAST(NULL AS varbinary(85)) AS created_by_sid, CAST(NULL AS nvarchar(128)) AS created_by_name, min(applied_time) AS created_time
FROM internal.migrations;
GO

-- A package is a --name that has loaded or validated. Its id is its first run's, and its version its last run's.
CREATE VIEW catalog.packages AS
SELECT p.first_run AS package_id, o.package_name AS name, o.package_guid, CAST(NULL AS nvarchar(1024)) AS description,
  CAST(NULL AS int) AS package_format_version, o.version_major, o.version_minor, o.version_build,
  CAST(NULL AS nvarchar(1024)) AS version_comments, CAST(NULL AS uniqueidentifier) AS version_guid, 1 AS project_id,
  CAST(1 AS bit) AS entry_point,
  CASE WHEN v.status = 4 THEN 'F' WHEN v.status IN (7, 9) THEN 'S' ELSE 'N' END AS validation_status,
  v.end_time AS last_validation_time
FROM (
  SELECT min(operation_id) AS first_run, max(operation_id) AS last_run,
    max(CASE WHEN operation_type = 301 AND status IN (4, 7, 9) THEN operation_id ELSE 0 END) AS last_validation
  FROM internal.visible_operations
  WHERE operation_type IN (200, 301)
  GROUP BY package_guid
) AS p
JOIN internal.versioned_operations AS o ON o.operation_id = p.last_run
LEFT JOIN internal.visible_operations AS v ON v.operation_id = p.last_validation;
GO

-- The project counts as deployed when the schema is created or upgraded.
CREATE VIEW catalog.projects AS
SELECT 1 AS project_id, 1 AS folder_id, N'moss-etl' AS name, CAST(NULL AS nvarchar(1024)) AS description,
  CAST(NULL AS int) AS project_format_version, CAST(NULL AS varbinary(85)) AS deployed_by_sid,
  CAST(NULL AS nvarchar(128)) AS deployed_by_name, m.last_deployed_time, m.created_time,
  (SELECT max(project_lsn) FROM internal.versioned_operations) AS object_version_lsn,
  CASE WHEN v.status = 4 THEN 'F' WHEN v.status IN (7, 9) THEN 'S' ELSE 'N' END AS validation_status,
  v.end_time AS last_validation_time
FROM (SELECT max(applied_time) AS last_deployed_time, min(applied_time) AS created_time FROM internal.migrations) AS m
CROSS JOIN (
  SELECT max(operation_id) AS id FROM internal.visible_operations WHERE operation_type = 301 AND status IN (4, 7, 9)
) AS newest
LEFT JOIN internal.visible_operations AS v ON v.operation_id = newest.id;
GO

-- The retention window is that of the newest load, since each load applies its own --log-retention.
CREATE VIEW catalog.catalog_properties AS
SELECT property_name, CAST(property_value AS nvarchar(256)) AS property_value
FROM (VALUES
  (N'DEFAULT_EXECUTION_MODE', N'0'), (N'IS_SCALEOUT_ENABLED', N'FALSE'), (N'OPERATION_CLEANUP_ENABLED', N'TRUE'),
  (N'SERVER_LOGGING_LEVEL', N'1'), (N'ENCRYPTION_ALGORITHM', NULL), (N'MAX_PROJECT_VERSIONS', NULL), (N'SCHEMA_BUILD', NULL),
  (N'SERVER_CUSTOMIZED_LOGGING_LEVEL', NULL), (N'SERVER_OPERATION_ENCRYPTION_LEVEL', NULL), (N'VALIDATION_TIMEOUT', NULL),
  (N'VERSION_CLEANUP_ENABLED', NULL)
) AS fixed (property_name, property_value)
UNION ALL
SELECT N'SCHEMA_VERSION', CAST(max(version) AS nvarchar(256)) FROM internal.migrations
UNION ALL
SELECT N'RETENTION_WINDOW', coalesce(max(CAST(parameter_value AS nvarchar(256))), N'365')
FROM internal.execution_parameter_values
WHERE parameter_name = N'logRetention'
  AND execution_id = (SELECT max(operation_id) FROM internal.operations WHERE operation_type = 200);
GO

-- Always empty: no property of a step can be overridden. A run's settings are in execution_parameter_values.
CREATE VIEW catalog.execution_property_override_values AS
SELECT CAST(NULL AS bigint) AS property_id, CAST(NULL AS bigint) AS execution_id, CAST(NULL AS nvarchar(1024)) AS property_path,
  CAST(NULL AS nvarchar(max)) AS property_value, CAST(NULL AS bit) AS sensitive
WHERE 1 = 0;
GO
