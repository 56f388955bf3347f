-- The ledger: what is loaded. It changes in the same transaction as UsageLog.
-- Paths have a binary collation, because two that differ only in letter case can be two files.

-- A log is what several files may be copies of.
CREATE TABLE internal.logs (
  file_id int NOT NULL PRIMARY KEY,
  day date NOT NULL,
  web_application nvarchar(36) NULL,    -- the GUID folder, in lower case
  server nvarchar(400) NULL,
  path nvarchar(max) COLLATE Latin1_General_BIN2 NOT NULL,  -- where it was first seen
  wss_version int NOT NULL,
  header_bytes int NOT NULL,
  block_at int NOT NULL,
  last_offset bigint NOT NULL,          -- of its last known record
  record_count bigint NOT NULL,         -- entries in its segments
  row_count bigint NOT NULL,            -- rows that UsageLog should hold
  pruned_count bigint NOT NULL,
  rejection_count bigint NOT NULL,      -- open or closed
  execution_id int NOT NULL             -- the run that first saw it
);
CREATE INDEX logs_day ON internal.logs (day);

-- The records that start in 256 KiB of a log: 16 bytes each, as docs/database.md describes.
CREATE TABLE internal.segments (
  segment_id bigint NOT NULL PRIMARY KEY,  -- file_id * 262144 + segment_no
  file_id int NOT NULL,
  day date NOT NULL,
  segment_no int NOT NULL,
  entries varbinary(max) NOT NULL
);
CREATE INDEX segments_day ON internal.segments (day, segment_no);
CREATE INDEX segments_log ON internal.segments (file_id);

-- A path on a machine.
CREATE TABLE internal.files (
  path_key nvarchar(32) NOT NULL PRIMARY KEY,  -- hex digits made of machine and path
  machine nvarchar(255) NOT NULL,
  path nvarchar(max) COLLATE Latin1_General_BIN2 NOT NULL,
  day date NULL,
  server nvarchar(400) NULL,
  state nvarchar(20) NOT NULL,          -- loading, loaded, skipped, set aside, failed, dismissed, archived, deleted or gone
  reason nvarchar(max) NULL,            -- why it is in that state, or is kept
  file_id int NULL,
  row_count bigint NOT NULL,            -- its good records, whichever file their rows came from
  size bigint NOT NULL,
  stamp nvarchar(200) NOT NULL,         -- size, modification and change time; empty when it must be read again
  settings nvarchar(max) NOT NULL,      -- those that decide how it is read
  provisional bit NOT NULL,             -- to be read whole once its day closes
  first_offset bigint NULL,             -- its first and last good records
  last_offset bigint NULL,
  trailing_zeros bigint NOT NULL,
  archive_path nvarchar(max) COLLATE Latin1_General_BIN2 NULL,
  new_hits_time datetimeoffset(3) NULL, -- when it last brought a hit that was not loaded yet
  execution_id int NOT NULL             -- the run that last changed this row
);
CREATE INDEX files_log ON internal.files (file_id);

-- A record whose text can't be loaded, or a span of bytes that are no record.
CREATE TABLE internal.rejections (
  error_id bigint NOT NULL PRIMARY KEY,
  file_id int NOT NULL,
  path nvarchar(max) COLLATE Latin1_General_BIN2 NOT NULL,
  file_offset bigint NOT NULL,          -- where the record's site GUID is, or should be
  span_start bigint NOT NULL,
  span_end bigint NOT NULL,
  code nvarchar(20) NOT NULL,           -- damaged, incomplete, encoding or truncation
  column_name nvarchar(128) NULL,
  message nvarchar(max) NOT NULL,
  raw_bytes varbinary(max) NOT NULL,    -- from span_start, at most 1 MiB
  execution_id int NOT NULL,
  state nvarchar(20) NOT NULL,          -- open, ignored, filled, replaced, retried, fixed or dismissed
  closed_execution_id int NULL,
  closed_note nvarchar(max) NULL
);
CREATE INDEX rejections_span ON internal.rejections (file_id, span_end) INCLUDE (span_start, file_offset, code, state);
CREATE INDEX rejections_state ON internal.rejections (state, file_id, span_start);
GO

INSERT INTO internal.counters (name, last_id) VALUES (N'log', 0), (N'rejection', 0);
GO

INSERT INTO internal.migrations (version, applied_time) VALUES (2, SYSDATETIMEOFFSET());
