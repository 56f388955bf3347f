-- The catalog's tables, with the names and columns that SSIS gives them. docs/catalog.md describes them.

CREATE VIEW internal.steps AS
FROM (VALUES
  (1, 'Package', '\Package', 30),
  (2, 'Find', '\Package\Find', 40),
  (3, 'Files', '\Package\Files', 50),
  (4, 'Load', '\Package\Files\Load', 60),
  (5, 'Retire', '\Package\Files\Retire', 40)
) AS steps (executable_id, executable_name, package_path, source_type);

CREATE VIEW catalog.statuses AS
FROM (VALUES
  (1, 'created'), (2, 'running'), (3, 'canceled'), (4, 'failed'), (5, 'pending'),
  (6, 'ended unexpectedly'), (7, 'succeeded'), (8, 'stopping'), (9, 'completed')
) AS statuses (status, status_name);

CREATE VIEW catalog.operations AS
SELECT operation_id, operation_type, status, created_time, start_time, end_time, caller_name, machine_name, process_id,
  execution_guid AS operation_guid, package_name AS object_name, version, outcome, purged_time
FROM internal.operations;

CREATE VIEW catalog.executions AS
SELECT operation_id AS execution_id, 'moss-etl' AS folder_name, 'moss-etl' AS project_name, package_name,
  CAST(NULL AS BIGINT) AS project_lsn, CAST(NULL AS VARCHAR) AS environment_folder_name,
  CAST(NULL AS VARCHAR) AS environment_name, caller_name AS executed_as_name, machine_name AS server_name,
  operation_type, status, created_time, start_time, end_time, caller_name, machine_name, process_id,
  execution_guid, version, outcome
FROM internal.operations
WHERE operation_type = 200;

CREATE VIEW catalog.validations AS
SELECT operation_id AS validation_id, package_name AS object_name, status, start_time, end_time, caller_name, machine_name
FROM internal.operations
WHERE operation_type = 301;

CREATE VIEW catalog.audit AS
SELECT a.execution_id AS audit_id, o.package_name, a.row_count, a.execution_id,
  a.row_count + a.rows_bounced + a.rows_rejected AS rows_read, a.rows_bounced, a.rows_rejected
FROM internal.audit AS a
JOIN internal.operations AS o ON o.operation_id = a.execution_id;

CREATE VIEW catalog.execution_parameter_values AS
SELECT CAST(execution_id AS BIGINT) * 1000 + parameter_no AS execution_parameter_id, execution_id, object_type,
  parameter_data_type, parameter_name, parameter_value, sensitive
FROM internal.execution_parameter_values;

CREATE VIEW catalog.executables AS
SELECT s.executable_id, o.operation_id AS execution_id, s.executable_name,
  CAST(left(CAST(o.package_guid AS VARCHAR), 35) || s.executable_id AS UUID) AS executable_guid,
  o.package_name, s.package_path
FROM internal.operations AS o
JOIN internal.steps AS s ON o.operation_type = 200 OR s.executable_id = 1;

CREATE VIEW catalog.executable_statistics AS
SELECT t.statistics_id, t.execution_id, t.executable_id,
  coalesce('\Package\Files[' || t.pass || ']\' || s.executable_name, s.package_path) AS execution_path,
  t.start_time, t.end_time, epoch_ms(t.end_time) - epoch_ms(t.start_time) AS execution_duration, t.execution_result
FROM internal.executable_statistics AS t
JOIN internal.steps AS s ON s.executable_id = t.executable_id;

CREATE VIEW catalog.event_messages AS
SELECT m.event_message_id, m.execution_id AS operation_id, m.message_time, m.message_type,
  s.source_type AS message_source_type, m.message, o.package_name, m.event_name, s.executable_name AS message_source_name,
  CAST(left(CAST(o.package_guid AS VARCHAR), 35) || s.executable_id AS UUID) AS message_source_id,
  m.subcomponent_name, s.package_path,
  coalesce('\Package\Files[' || m.pass || ']\' || s.executable_name, s.package_path) AS execution_path, m.message_code
FROM internal.event_messages AS m
JOIN internal.operations AS o ON o.operation_id = m.execution_id
JOIN internal.steps AS s ON s.executable_id = m.executable_id;

CREATE VIEW catalog.operation_messages AS
SELECT m.event_message_id AS operation_message_id, m.execution_id AS operation_id, m.message_time, m.message_type,
  s.source_type AS message_source_type, m.message
FROM internal.event_messages AS m
JOIN internal.steps AS s ON s.executable_id = m.executable_id;

-- SSIS numbers the kinds of context in its own way: 10 task, 20 data flow, 50 foreach loop, 60 package.
CREATE VIEW catalog.event_message_context AS
SELECT c.context_id, c.event_message_id, 0 AS context_depth, s.package_path,
  CASE s.source_type WHEN 40 THEN 10 WHEN 60 THEN 20 WHEN 50 THEN 50 ELSE 60 END AS context_type,
  s.executable_name AS context_source_name, c.property_name, c.property_value
FROM internal.event_message_context AS c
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
  '\Package\Files[' || d.pass || ']\Load' AS execution_path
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
