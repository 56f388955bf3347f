-- The catalog: what each run did. The tables hold narrow rows, and views/2-catalog.sql gives them SSIS's columns.

CREATE TABLE internal.operations (
  operation_id int NOT NULL PRIMARY KEY,
  operation_type int NOT NULL,          -- 200 load, 301 validate, 2 prune, 1001 migrate, 1002 forget, 1003 fix, 1004 dismiss
  status int NOT NULL,
  created_time datetimeoffset(3) NOT NULL,
  start_time datetimeoffset(3) NOT NULL,
  end_time datetimeoffset(3) NULL,
  caller_name nvarchar(256) NOT NULL,
  machine_name nvarchar(256) NOT NULL,
  process_id int NOT NULL,
  process_scope nvarchar(100) NULL,     -- where on that machine process_id has its meaning
  execution_guid uniqueidentifier NULL,
  package_name nvarchar(260) NULL,
  package_guid uniqueidentifier NULL,   -- a step's GUID is this one with its executable_id as the last digit
  version nvarchar(100) NULL,
  outcome nvarchar(max) NULL,
  flush_count int NULL,                 -- how many transactions have written its messages
  purged_time datetimeoffset(3) NULL,   -- when its messages were removed for their age
  login_name nvarchar(128) NULL DEFAULT SUSER_SNAME()
);
CREATE INDEX operations_status ON internal.operations (status);
CREATE INDEX operations_age ON internal.operations (purged_time, end_time);

-- A load's counts. They change in the same transaction as its rows.
CREATE TABLE internal.audit (
  execution_id int NOT NULL PRIMARY KEY,
  row_count bigint NOT NULL,
  rows_bounced bigint NOT NULL,
  rows_rejected bigint NOT NULL,
  batch_count int NOT NULL
);

CREATE TABLE internal.execution_parameter_values (
  execution_id int NOT NULL,
  parameter_no int NOT NULL,
  object_type int NOT NULL,
  parameter_data_type nvarchar(128) NOT NULL,
  parameter_name nvarchar(128) NOT NULL,
  parameter_value nvarchar(max) NULL,
  sensitive bit NOT NULL,
  PRIMARY KEY (execution_id, parameter_no)
);

-- Here and below, pass is the turn of the container Files, and NULL for a step outside it.
CREATE TABLE internal.executable_statistics (
  statistics_id bigint NOT NULL,
  execution_id int NOT NULL,
  executable_id int NOT NULL,
  pass int NULL,
  start_time datetimeoffset(3) NOT NULL,
  end_time datetimeoffset(3) NOT NULL,
  execution_result int NOT NULL,
  PRIMARY KEY (execution_id, statistics_id)
);

CREATE TABLE internal.event_messages (
  event_message_id bigint NOT NULL,
  execution_id int NOT NULL,
  executable_id int NOT NULL,
  pass int NULL,
  message_time datetimeoffset(3) NOT NULL,
  message_type int NOT NULL,
  event_name nvarchar(40) NOT NULL,
  subcomponent_name nvarchar(40) NULL,
  message_code int NULL,
  message nvarchar(max) NOT NULL,
  PRIMARY KEY (execution_id, event_message_id)
);

CREATE TABLE internal.event_message_context (
  context_id bigint NOT NULL,
  execution_id int NOT NULL,
  executable_id int NOT NULL,
  event_message_id bigint NOT NULL,
  property_name nvarchar(128) NOT NULL,
  property_value nvarchar(max) NOT NULL,
  PRIMARY KEY (execution_id, context_id)
);

CREATE TABLE internal.execution_component_phases (
  phase_stats_id bigint NOT NULL,
  execution_id int NOT NULL,
  pass int NULL,
  subcomponent_name nvarchar(40) NOT NULL,
  phase nvarchar(40) NOT NULL,
  start_time datetimeoffset(3) NOT NULL,
  end_time datetimeoffset(3) NOT NULL,
  PRIMARY KEY (execution_id, phase_stats_id)
);

CREATE TABLE internal.execution_data_statistics (
  data_stats_id bigint NOT NULL,
  execution_id int NOT NULL,
  pass int NULL,
  source_component_name nvarchar(40) NOT NULL,
  destination_component_name nvarchar(40) NOT NULL,
  rows_sent bigint NOT NULL,
  created_time datetimeoffset(3) NOT NULL,
  PRIMARY KEY (execution_id, data_stats_id)
);
GO

CREATE SCHEMA catalog AUTHORIZATION dbo;
GO

-- Begin of the sql provider's objects. It runs this part by itself in a database that holds only a log.
IF OBJECT_ID(N'dbo.sysssislog') IS NULL
CREATE TABLE dbo.sysssislog (
  id int IDENTITY(1, 1) NOT NULL PRIMARY KEY,
  event nvarchar(128) NOT NULL,
  computer nvarchar(128) NOT NULL,
  operator nvarchar(128) NOT NULL,
  source nvarchar(1024) NOT NULL,
  sourceid uniqueidentifier NOT NULL,
  executionid uniqueidentifier NOT NULL,
  starttime datetime NOT NULL,
  endtime datetime NOT NULL,
  datacode int NOT NULL,
  databytes image NULL,
  message nvarchar(2048) NOT NULL
);
GO

IF OBJECT_ID(N'dbo.sysdtslog90') IS NULL
EXEC (N'CREATE VIEW dbo.sysdtslog90 AS SELECT * FROM dbo.sysssislog');
-- End of the sql provider's objects.
GO

INSERT INTO internal.counters (name, last_id) VALUES (N'operation', 0), (N'message', 0);

INSERT INTO internal.migrations (version, applied_time) VALUES (3, SYSDATETIMEOFFSET());
