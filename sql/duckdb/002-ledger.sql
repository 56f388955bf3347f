-- The ledger: what is loaded. It changes in the same transaction as UsageLog.

-- A log is what several files may be copies of.
CREATE TABLE internal.logs (
  file_id INTEGER NOT NULL,
  day DATE NOT NULL,
  web_application VARCHAR,          -- the GUID folder, in lower case
  server VARCHAR,
  path VARCHAR NOT NULL,            -- where it was first seen
  wss_version INTEGER NOT NULL,
  header_bytes INTEGER NOT NULL,
  block_at INTEGER NOT NULL,
  last_offset BIGINT NOT NULL,      -- of its last known record
  record_count BIGINT NOT NULL,     -- entries in its segments
  row_count BIGINT NOT NULL,        -- rows that UsageLog should hold
  pruned_count BIGINT NOT NULL,
  rejection_count BIGINT NOT NULL,  -- open or closed
  execution_id INTEGER NOT NULL     -- the run that first saw it
);

-- The records that start in 256 KiB of a log: 16 bytes each, as docs/database.md describes.
CREATE TABLE internal.segments (
  segment_id BIGINT NOT NULL,       -- file_id * 262144 + segment_no
  file_id INTEGER NOT NULL,
  day DATE NOT NULL,
  segment_no INTEGER NOT NULL,
  entries BLOB NOT NULL USING COMPRESSION uncompressed
);

-- A path on a machine.
CREATE TABLE internal.files (
  path_key VARCHAR NOT NULL,        -- 32 hex digits made of machine and path
  machine VARCHAR NOT NULL,
  path VARCHAR NOT NULL,
  day DATE,
  server VARCHAR,
  state VARCHAR NOT NULL,           -- loading, loaded, skipped, set aside, failed, dismissed, archived, deleted or gone
  reason VARCHAR,                   -- why it is in that state, or is kept
  file_id INTEGER,
  row_count BIGINT NOT NULL,        -- its good records, whichever file their rows came from
  size BIGINT NOT NULL,
  stamp VARCHAR NOT NULL,           -- size, modification and change time; empty when it must be read again
  settings VARCHAR NOT NULL,        -- those that decide how it is read
  provisional BOOLEAN NOT NULL,     -- to be read whole once its day closes
  first_offset BIGINT,              -- its first and last good records
  last_offset BIGINT,
  trailing_zeros BIGINT NOT NULL,
  archive_path VARCHAR,
  new_hits_time TIMESTAMPTZ,        -- when it last brought a hit that was not loaded yet
  execution_id INTEGER NOT NULL     -- the run that last changed this row
);

-- A record whose text can't be loaded, or a span of bytes that are no record.
CREATE TABLE internal.rejections (
  error_id BIGINT NOT NULL,
  file_id INTEGER NOT NULL,
  path VARCHAR NOT NULL,
  file_offset BIGINT NOT NULL,      -- where the record's site GUID is, or should be
  span_start BIGINT NOT NULL,
  span_end BIGINT NOT NULL,
  code VARCHAR NOT NULL,            -- damaged, incomplete, encoding or truncation
  column_name VARCHAR,
  message VARCHAR NOT NULL,
  raw_bytes BLOB NOT NULL USING COMPRESSION uncompressed, -- from span_start, at most 1 MiB
  execution_id INTEGER NOT NULL,
  state VARCHAR NOT NULL,           -- open, ignored, filled, replaced, retried, fixed or dismissed
  closed_execution_id INTEGER,
  closed_note VARCHAR
);

INSERT INTO internal.counters VALUES ('log', 0), ('rejection', 0);

INSERT INTO internal.migrations VALUES (2, now());
