-- The hits. The first ten columns are the SSIS package's, in its order and with its meanings.
-- There is no key or index: DuckDB holds one in memory, and the ledger already keeps each hit single.
CREATE TABLE UsageLog (
  id UUID NOT NULL,
  "time" TIMESTAMP NOT NULL,
  webapp VARCHAR NOT NULL,
  sitecollection VARCHAR NOT NULL,
  url VARCHAR NOT NULL,
  "user" VARCHAR NOT NULL,
  referral VARCHAR NOT NULL,
  command VARCHAR NOT NULL,
  useragent VARCHAR NOT NULL,
  querystring VARCHAR NOT NULL,
  webid UUID,
  status INTEGER NOT NULL,
  bytes BIGINT NOT NULL,
  flags INTEGER NOT NULL,
  file_id INTEGER NOT NULL,
  file_offset BIGINT NOT NULL,
  execution_id INTEGER NOT NULL
);

CREATE SCHEMA internal;

-- A row for each script of this folder that has run.
CREATE TABLE internal.migrations (
  version INTEGER NOT NULL,
  applied_time TIMESTAMPTZ NOT NULL
);

-- The last number given out for each kind of id. Ids are taken in blocks, so that rows can be written in bulk.
CREATE TABLE internal.counters (
  name VARCHAR NOT NULL,
  last_id BIGINT NOT NULL
);

INSERT INTO internal.migrations VALUES (1, now());
