-- The catalog: what each run did.

CREATE TABLE internal.operations (
  operation_id INTEGER NOT NULL,
  operation_type INTEGER NOT NULL,
  status INTEGER NOT NULL,
  created_time TIMESTAMPTZ NOT NULL,
  start_time TIMESTAMPTZ NOT NULL,
  end_time TIMESTAMPTZ,
  caller_name VARCHAR NOT NULL,
  machine_name VARCHAR NOT NULL,
  process_id INTEGER NOT NULL
);

-- A load's counts. They change in the same transaction as its rows.
CREATE TABLE internal.audit (
  execution_id INTEGER NOT NULL,
  row_count BIGINT NOT NULL,
  rows_bounced BIGINT NOT NULL,
  rows_rejected BIGINT NOT NULL,
  batch_count INTEGER NOT NULL
);

INSERT INTO internal.counters VALUES ('operation', 0);

INSERT INTO internal.migrations VALUES (3, now());
