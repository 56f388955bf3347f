-- The catalog: what each run did. The tables hold narrow rows, and views/2-catalog.sql gives them SSIS's columns.

CREATE TABLE internal.operations (
  operation_id INTEGER NOT NULL,
  operation_type INTEGER NOT NULL,  -- 200 load, 301 validate, 2 prune, 1001 migrate, 1002 forget, 1003 fix, 1004 dismiss
  status INTEGER NOT NULL,
  created_time TIMESTAMPTZ NOT NULL,
  start_time TIMESTAMPTZ NOT NULL,
  end_time TIMESTAMPTZ,
  caller_name VARCHAR NOT NULL,
  machine_name VARCHAR NOT NULL,
  process_id INTEGER NOT NULL,
  process_scope VARCHAR,            -- where on that machine process_id has its meaning
  execution_guid UUID,
  package_name VARCHAR,
  package_guid UUID,                -- a step's GUID is this one with its executable_id as the last digit
  version VARCHAR,
  outcome VARCHAR,
  flush_count INTEGER,              -- how many transactions have written its messages
  purged_time TIMESTAMPTZ           -- when its messages were removed for their age
);

-- A load's counts. They change in the same transaction as its rows.
CREATE TABLE internal.audit (
  execution_id INTEGER NOT NULL,
  row_count BIGINT NOT NULL,
  rows_bounced BIGINT NOT NULL,
  rows_rejected BIGINT NOT NULL,
  batch_count INTEGER NOT NULL
);

CREATE TABLE internal.execution_parameter_values (
  execution_id INTEGER NOT NULL,
  parameter_no INTEGER NOT NULL,
  object_type INTEGER NOT NULL,
  parameter_data_type VARCHAR NOT NULL,
  parameter_name VARCHAR NOT NULL,
  parameter_value VARCHAR,
  sensitive BOOLEAN NOT NULL
);

-- Here and below, pass is the turn of the container Files, and NULL for a step outside it.
CREATE TABLE internal.executable_statistics (
  statistics_id BIGINT NOT NULL,
  execution_id INTEGER NOT NULL,
  executable_id INTEGER NOT NULL,
  pass INTEGER,
  start_time TIMESTAMPTZ NOT NULL,
  end_time TIMESTAMPTZ NOT NULL,
  execution_result INTEGER NOT NULL
);

CREATE TABLE internal.event_messages (
  event_message_id BIGINT NOT NULL,
  execution_id INTEGER NOT NULL,
  executable_id INTEGER NOT NULL,
  pass INTEGER,
  message_time TIMESTAMPTZ NOT NULL,
  message_type INTEGER NOT NULL,
  event_name VARCHAR NOT NULL,
  subcomponent_name VARCHAR,
  message_code INTEGER,
  message VARCHAR NOT NULL
);

CREATE TABLE internal.event_message_context (
  context_id BIGINT NOT NULL,
  execution_id INTEGER NOT NULL,
  executable_id INTEGER NOT NULL,
  event_message_id BIGINT NOT NULL,
  property_name VARCHAR NOT NULL,
  property_value VARCHAR NOT NULL
);

CREATE TABLE internal.execution_component_phases (
  phase_stats_id BIGINT NOT NULL,
  execution_id INTEGER NOT NULL,
  pass INTEGER,
  subcomponent_name VARCHAR NOT NULL,
  phase VARCHAR NOT NULL,
  start_time TIMESTAMPTZ NOT NULL,
  end_time TIMESTAMPTZ NOT NULL
);

CREATE TABLE internal.execution_data_statistics (
  data_stats_id BIGINT NOT NULL,
  execution_id INTEGER NOT NULL,
  pass INTEGER,
  source_component_name VARCHAR NOT NULL,
  destination_component_name VARCHAR NOT NULL,
  rows_sent BIGINT NOT NULL,
  created_time TIMESTAMPTZ NOT NULL
);

CREATE SCHEMA catalog;

-- Begin of the sql provider's objects. It runs this part by itself in a database that holds only a log.
CREATE TABLE IF NOT EXISTS sysssislog (
  id INTEGER NOT NULL,
  event VARCHAR NOT NULL,
  computer VARCHAR NOT NULL,
  operator VARCHAR NOT NULL,
  source VARCHAR NOT NULL,
  sourceid UUID NOT NULL,
  executionid UUID NOT NULL,
  starttime TIMESTAMPTZ NOT NULL,
  endtime TIMESTAMPTZ NOT NULL,
  datacode INTEGER NOT NULL,
  databytes BLOB,
  message VARCHAR NOT NULL
);

CREATE VIEW IF NOT EXISTS sysdtslog90 AS FROM sysssislog;
-- End of the sql provider's objects.

INSERT INTO internal.counters VALUES ('operation', 0), ('message', 0);

INSERT INTO internal.migrations VALUES (3, now());
