-- The catalog's tables, with the names and columns that SSIS gives them. docs/ssis/catalog.md describes them.
-- A column is NULL where SSIS's concept has no meaning here. There is one folder and one project, each with the id 1.

CREATE VIEW internal.steps AS
FROM (VALUES
  (1, 'Package', '\Package', 30),
  (2, 'Find', '\Package\Find', 40),
  (3, 'Files', '\Package\Files', 50),
  (4, 'Load', '\Package\Files\Load', 60),
  (5, 'Retire', '\Package\Files\Retire', 40)
) AS steps (executable_id, executable_name, package_path, source_type);

-- The project's version is that of moss-etl. As one number, 1.2.3 is 1002003.
CREATE VIEW internal.versioned_operations AS
SELECT o.*, CAST(version_major AS BIGINT) * 1000000 + version_minor * 1000 + version_build AS project_lsn
FROM (
  SELECT *, TRY_CAST(split_part(version, '.', 1) AS INTEGER) AS version_major,
    TRY_CAST(split_part(version, '.', 2) AS INTEGER) AS version_minor,
    TRY_CAST(split_part(version, '.', 3) AS INTEGER) AS version_build
  FROM internal.operations
) AS o;

CREATE VIEW catalog.statuses AS
FROM (VALUES
  (1, 'created'), (2, 'running'), (3, 'canceled'), (4, 'failed'), (5, 'pending'),
  (6, 'ended unexpectedly'), (7, 'succeeded'), (8, 'stopping'), (9, 'completed')
) AS statuses (status, status_name);

CREATE VIEW catalog.operations AS
SELECT operation_id, operation_type, status, created_time, start_time, end_time, caller_name, machine_name, process_id,
  execution_guid AS operation_guid, package_name AS object_name, version, outcome, purged_time,
  CASE operation_type WHEN 200 THEN 20 WHEN 301 THEN 30 END AS object_type,
  CASE WHEN operation_type IN (200, 301) THEN 1 END AS object_id,
  CAST(NULL AS BLOB) AS caller_sid, CAST(NULL AS BLOB) AS stopped_by_sid,
  CAST(NULL AS VARCHAR) AS stopped_by_name, machine_name AS server_name
FROM internal.operations;

CREATE VIEW catalog.executions AS
SELECT operation_id AS execution_id, 'moss-etl' AS folder_name, 'moss-etl' AS project_name, package_name,
  project_lsn, CAST(NULL AS VARCHAR) AS environment_folder_name,
  CAST(NULL AS VARCHAR) AS environment_name, caller_name AS executed_as_name, machine_name AS server_name,
  operation_type, status, created_time, start_time, end_time, caller_name, machine_name, process_id,
  execution_guid, version, outcome,
  CAST(NULL AS BIGINT) AS reference_id, CAST(NULL AS VARCHAR) AS reference_type,
  CAST(NULL AS BLOB) AS executed_as_sid, false AS use32bitruntime, 20 AS object_type, 1 AS object_id,
  CAST(NULL AS BLOB) AS caller_sid, CAST(NULL AS BLOB) AS stopped_by_sid,
  CAST(NULL AS VARCHAR) AS stopped_by_name, CAST(NULL AS UUID) AS dump_id,
  (SELECT TRY_CAST(parameter_value AS BIGINT) FROM internal.execution_parameter_values
    WHERE execution_id = operation_id AND parameter_name = 'total_physical_memory_kb') AS total_physical_memory_kb,
  (SELECT TRY_CAST(parameter_value AS BIGINT) FROM internal.execution_parameter_values
    WHERE execution_id = operation_id AND parameter_name = 'available_physical_memory_kb') AS available_physical_memory_kb,
  CAST(NULL AS BIGINT) AS total_page_file_kb, CAST(NULL AS BIGINT) AS available_page_file_kb,
  (SELECT TRY_CAST(parameter_value AS INTEGER) FROM internal.execution_parameter_values
    WHERE execution_id = operation_id AND parameter_name = 'cpu_count') AS cpu_count
FROM internal.versioned_operations
WHERE operation_type = 200;

CREATE VIEW catalog.validations AS
SELECT operation_id AS validation_id, package_name AS object_name, status, start_time, end_time, caller_name, machine_name,
  'D' AS environment_scope, 'F' AS validate_type, 'moss-etl' AS folder_name, 'moss-etl' AS project_name, project_lsn,
  false AS use32bitruntime, CAST(NULL AS BIGINT) AS reference_id, operation_type, 30 AS object_type, 1 AS object_id,
  process_id, CAST(NULL AS BLOB) AS caller_sid, CAST(NULL AS BLOB) AS stopped_by_sid,
  CAST(NULL AS VARCHAR) AS stopped_by_name, CAST(NULL AS UUID) AS dump_id,
  machine_name AS server_name
FROM internal.versioned_operations
WHERE operation_type = 301;

CREATE VIEW catalog.audit AS
SELECT a.execution_id AS audit_id, o.package_name, a.row_count, a.execution_id,
  a.row_count + a.rows_bounced + a.rows_rejected AS rows_read, a.rows_bounced, a.rows_rejected
FROM internal.audit AS a
JOIN internal.operations AS o ON o.operation_id = a.execution_id;

-- Rows of object_type 0 describe the machine, and are shown by catalog.executions.
CREATE VIEW catalog.execution_parameter_values AS
SELECT CAST(execution_id AS BIGINT) * 1000 + parameter_no AS execution_parameter_id, execution_id, object_type,
  parameter_data_type, parameter_name, parameter_value, sensitive,
  false AS required, true AS value_set, CAST(NULL AS BOOLEAN) AS runtime_override
FROM internal.execution_parameter_values
WHERE object_type <> 0;

CREATE VIEW catalog.executables AS
SELECT s.executable_id, o.operation_id AS execution_id, s.executable_name,
  CAST(left(CAST(o.package_guid AS VARCHAR), 35) || s.executable_id AS UUID) AS executable_guid,
  o.package_name, s.package_path
FROM internal.operations AS o
JOIN internal.steps AS s ON o.operation_type = 200 OR s.executable_id = 1;

CREATE VIEW catalog.executable_statistics AS
SELECT t.statistics_id, t.execution_id, t.executable_id,
  coalesce('\Package\Files[' || t.pass || ']\' || s.executable_name, s.package_path) AS execution_path,
  t.start_time, t.end_time, epoch_ms(t.end_time) - epoch_ms(t.start_time) AS execution_duration, t.execution_result,
  CAST(NULL AS VARCHAR) AS execution_value
FROM internal.executable_statistics AS t
JOIN internal.steps AS s ON s.executable_id = t.executable_id;

CREATE VIEW catalog.event_messages AS
SELECT m.event_message_id, m.execution_id AS operation_id, m.message_time, m.message_type,
  s.source_type AS message_source_type, m.message, o.package_name, m.event_name, s.executable_name AS message_source_name,
  CAST(left(CAST(o.package_guid AS VARCHAR), 35) || s.executable_id AS UUID) AS message_source_id,
  m.subcomponent_name, s.package_path,
  coalesce('\Package\Files[' || m.pass || ']\' || s.executable_name, s.package_path) AS execution_path, m.message_code,
  CAST(NULL AS BIGINT) AS extended_info_id, CAST(NULL AS INTEGER) AS threadID
FROM internal.event_messages AS m
JOIN internal.operations AS o ON o.operation_id = m.execution_id
JOIN internal.steps AS s ON s.executable_id = m.executable_id;

CREATE VIEW catalog.operation_messages AS
SELECT m.event_message_id AS operation_message_id, m.execution_id AS operation_id, m.message_time, m.message_type,
  s.source_type AS message_source_type, m.message,
  CAST(NULL AS BIGINT) AS extended_info_id
FROM internal.event_messages AS m
JOIN internal.steps AS s ON s.executable_id = m.executable_id;

-- SSIS numbers the kinds of context in its own way: 10 task, 20 data flow, 50 foreach loop, 60 package.
CREATE VIEW catalog.event_message_context AS
SELECT c.context_id, c.event_message_id, 0 AS context_depth, s.package_path,
  CASE s.source_type WHEN 40 THEN 10 WHEN 60 THEN 20 WHEN 50 THEN 50 ELSE 60 END AS context_type,
  s.executable_name AS context_source_name, c.property_name, c.property_value,
  CAST(left(CAST(o.package_guid AS VARCHAR), 35) || s.executable_id AS UUID) AS context_source_id
FROM internal.event_message_context AS c
JOIN internal.operations AS o ON o.operation_id = c.execution_id
JOIN internal.steps AS s ON s.executable_id = c.executable_id;

CREATE VIEW catalog.execution_component_phases AS
SELECT p.phase_stats_id, p.execution_id, o.package_name, 'Load' AS task_name, p.subcomponent_name, p.phase,
  p.start_time, p.end_time, '\Package\Files[' || p.pass || ']\Load' AS execution_path
FROM internal.execution_component_phases AS p
JOIN internal.operations AS o ON o.operation_id = p.execution_id;

CREATE VIEW catalog.execution_data_statistics AS
SELECT d.data_stats_id, d.execution_id, o.package_name, 'Load' AS task_name,
  d.source_component_name || ' to ' || d.destination_component_name AS dataflow_path_name,
  d.source_component_name, d.destination_component_name, d.rows_sent, d.created_time,
  '\Package\Files[' || d.pass || ']\Load' AS execution_path,
  concat('Paths[', d.source_component_name, '.', d.destination_component_name, ']') AS dataflow_path_id_string
FROM internal.execution_data_statistics AS d
JOIN internal.operations AS o ON o.operation_id = d.execution_id;

CREATE VIEW catalog.lineage AS
SELECT u.*, l.path, f.file_id IS NOT NULL AS fixed, o.execution_guid, o.package_name, o.version,
  o.start_time AS execution_start_time, o.machine_name, o.caller_name AS user_name,
  CASE o.operation_type WHEN 200 THEN 'Load' WHEN 1003 THEN 'Fix' END AS task_name
FROM UsageLog AS u
LEFT JOIN internal.logs AS l ON l.file_id = u.file_id
LEFT JOIN internal.operations AS o ON o.operation_id = u.execution_id
LEFT JOIN (SELECT DISTINCT file_id, file_offset FROM internal.rejections WHERE state = 'fixed') AS f
  ON f.file_id = u.file_id AND f.file_offset = u.file_offset;

-- Microsoft documents the key as id, and SSISDB calls it folder_id.
CREATE VIEW catalog.folders AS
SELECT 1 AS folder_id, 1 AS id, 'moss-etl' AS name, CAST(NULL AS VARCHAR) AS description,
  CAST(NULL AS BLOB) AS created_by_sid, CAST(NULL AS VARCHAR) AS created_by_name, min(applied_time) AS created_time
FROM internal.migrations;

-- A package is a --name that has loaded or validated. Its id is its first run's, and its version its last run's.
CREATE VIEW catalog.packages AS
SELECT p.first_run AS package_id, o.package_name AS name, o.package_guid, CAST(NULL AS VARCHAR) AS description,
  CAST(NULL AS INTEGER) AS package_format_version, o.version_major, o.version_minor, o.version_build,
  CAST(NULL AS VARCHAR) AS version_comments, CAST(NULL AS UUID) AS version_guid, 1 AS project_id,
  true AS entry_point,
  CASE WHEN v.status = 4 THEN 'F' WHEN v.status IN (7, 9) THEN 'S' ELSE 'N' END AS validation_status,
  v.end_time AS last_validation_time
FROM (
  SELECT min(operation_id) AS first_run, max(operation_id) AS last_run,
    max(CASE WHEN operation_type = 301 AND status IN (4, 7, 9) THEN operation_id ELSE 0 END) AS last_validation
  FROM internal.operations
  WHERE operation_type IN (200, 301)
  GROUP BY package_guid
) AS p
JOIN internal.versioned_operations AS o ON o.operation_id = p.last_run
LEFT JOIN internal.operations AS v ON v.operation_id = p.last_validation;

-- The project counts as deployed when the schema is created or upgraded.
CREATE VIEW catalog.projects AS
SELECT 1 AS project_id, 1 AS folder_id, 'moss-etl' AS name, CAST(NULL AS VARCHAR) AS description,
  CAST(NULL AS INTEGER) AS project_format_version, CAST(NULL AS BLOB) AS deployed_by_sid,
  CAST(NULL AS VARCHAR) AS deployed_by_name, m.last_deployed_time, m.created_time,
  (SELECT max(project_lsn) FROM internal.versioned_operations) AS object_version_lsn,
  CASE WHEN v.status = 4 THEN 'F' WHEN v.status IN (7, 9) THEN 'S' ELSE 'N' END AS validation_status,
  v.end_time AS last_validation_time
FROM (SELECT max(applied_time) AS last_deployed_time, min(applied_time) AS created_time FROM internal.migrations) AS m
CROSS JOIN (
  SELECT max(operation_id) AS id FROM internal.operations WHERE operation_type = 301 AND status IN (4, 7, 9)
) AS newest
LEFT JOIN internal.operations AS v ON v.operation_id = newest.id;

-- The retention window is that of the newest load, since each load applies its own --log-retention.
CREATE VIEW catalog.catalog_properties AS
SELECT property_name, CAST(property_value AS VARCHAR) AS property_value
FROM (VALUES
  ('DEFAULT_EXECUTION_MODE', '0'), ('IS_SCALEOUT_ENABLED', 'FALSE'), ('OPERATION_CLEANUP_ENABLED', 'TRUE'),
  ('SERVER_LOGGING_LEVEL', '1'), ('ENCRYPTION_ALGORITHM', NULL), ('MAX_PROJECT_VERSIONS', NULL), ('SCHEMA_BUILD', NULL),
  ('SERVER_CUSTOMIZED_LOGGING_LEVEL', NULL), ('SERVER_OPERATION_ENCRYPTION_LEVEL', NULL), ('VALIDATION_TIMEOUT', NULL),
  ('VERSION_CLEANUP_ENABLED', NULL)
) AS fixed (property_name, property_value)
UNION ALL
SELECT 'SCHEMA_VERSION', CAST(max(version) AS VARCHAR) FROM internal.migrations
UNION ALL
SELECT 'RETENTION_WINDOW', coalesce(max(CAST(parameter_value AS VARCHAR)), '365')
FROM internal.execution_parameter_values
WHERE parameter_name = 'logRetention'
  AND execution_id = (SELECT max(operation_id) FROM internal.operations WHERE operation_type = 200);

-- Always empty: no property of a step can be overridden. A run's settings are in execution_parameter_values.
CREATE VIEW catalog.execution_property_override_values AS
SELECT CAST(NULL AS BIGINT) AS property_id, CAST(NULL AS BIGINT) AS execution_id, CAST(NULL AS VARCHAR) AS property_path,
  CAST(NULL AS VARCHAR) AS property_value, CAST(NULL AS BOOLEAN) AS sensitive
WHERE 1 = 0;
