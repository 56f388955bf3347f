-- The catalog: what each run did.

CREATE TABLE internal.operations (
  operation_id int NOT NULL PRIMARY KEY,
  operation_type int NOT NULL,
  status int NOT NULL,
  created_time datetimeoffset(3) NOT NULL,
  start_time datetimeoffset(3) NOT NULL,
  end_time datetimeoffset(3) NULL,
  caller_name nvarchar(256) NOT NULL,
  machine_name nvarchar(256) NOT NULL,
  process_id int NOT NULL
);

-- A load's counts. They change in the same transaction as its rows.
CREATE TABLE internal.audit (
  execution_id int NOT NULL PRIMARY KEY,
  row_count bigint NOT NULL,
  rows_bounced bigint NOT NULL,
  rows_rejected bigint NOT NULL,
  batch_count int NOT NULL
);
GO

INSERT INTO internal.counters (name, last_id) VALUES (N'operation', 0);

INSERT INTO internal.migrations (version, applied_time) VALUES (3, SYSDATETIMEOFFSET());
