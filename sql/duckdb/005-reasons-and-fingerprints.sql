-- Logs get a format, a range of days and fingerprints. Files get reason codes, and one state for all machines.
-- DuckDB can't both fill and drop a column in one transaction, so these two tables are built anew.

CREATE TABLE internal.new_logs (
  file_id INTEGER NOT NULL,
  day DATE NOT NULL,                -- the day that it is filed under
  first_day DATE NOT NULL,          -- no hit is outside these two; they differ from day when times run over midnight
  last_day DATE NOT NULL,
  web_application VARCHAR,          -- the GUID folder, in lower case
  server VARCHAR,
  path VARCHAR NOT NULL,            -- where it was first seen
  format VARCHAR NOT NULL,
  layout VARCHAR NOT NULL,          -- for wss: the version, the header's size and the length block's place
  encodings VARCHAR NOT NULL,       -- those that its text was decoded with; empty when that is not known
  last_offset BIGINT NOT NULL,      -- of its last known record
  record_count BIGINT NOT NULL,     -- entries in its segments
  row_count BIGINT NOT NULL,        -- rows that the table should hold
  pruned_count BIGINT NOT NULL,
  rejection_count BIGINT NOT NULL,  -- open or closed
  fingerprints BLOB,                -- a sample of its records; a load fills it in where it is NULL
  execution_id INTEGER NOT NULL     -- the run that first saw it
);

INSERT INTO internal.new_logs
SELECT file_id, day, day, day, web_application, server, path, 'wss', concat_ws(' ', wss_version, header_bytes, block_at),
  '', last_offset, record_count, row_count, pruned_count, rejection_count, NULL, execution_id
FROM internal.logs;

CREATE TABLE internal.new_files (
  path_key VARCHAR NOT NULL,        -- 32 hex digits made of the path
  machine VARCHAR NOT NULL,         -- the one that last changed this row
  path VARCHAR NOT NULL,
  day DATE,
  server VARCHAR,
  state VARCHAR NOT NULL,           -- loading, loaded, skipped, set aside, failed, dismissed, archived, deleted or gone
  reason_code VARCHAR,              -- why it is in that state, or is kept; "moss-etl files" puts it in words
  reason VARCHAR,                   -- what the code alone does not say, such as a person's note
  reason_file_id INTEGER,           -- the log that the reason is about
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

-- Where several host names knew a path, the newest row stays, or an earlier dismissal of the same refused file.
-- A skipped file loses its stamp, so that the next load looks again: it may be a destroyed log.
INSERT INTO internal.new_files
SELECT left(sha256(chr(0) || path), 32), machine, path, day, server, state,
  CASE
    WHEN reason IS NULL THEN NULL
    WHEN state = 'dismissed' THEN 'dismissed'
    WHEN reason = 'a rejection is open or was ignored' THEN 'rejection'
    WHEN reason LIKE 'its damaged end is filled only by a weak match%' THEN 'weak-end'
    WHEN reason LIKE 'rows of its log are missing%' THEN 'rows-differ'
    WHEN reason LIKE 'it can''t be archived: %' THEN 'not-archived'
    WHEN reason LIKE 'it can''t be deleted: %' THEN 'not-deleted'
    ELSE 'sentence'
  END,
  regexp_replace(reason, '^it can''t be (archived|deleted): ', ''), NULL, file_id, row_count, size,
  CASE WHEN state = 'skipped' THEN '' ELSE stamp END, settings, provisional, first_offset, last_offset, trailing_zeros,
  archive_path, max(new_hits_time) OVER (PARTITION BY path), execution_id
FROM (
  SELECT *, arg_max(size, execution_id) OVER (PARTITION BY path) AS last_size,
    arg_max(state, execution_id) OVER (PARTITION BY path) AS last_state
  FROM internal.files
)
QUALIFY row_number() OVER (
  PARTITION BY path
  ORDER BY (state = 'dismissed' AND size = last_size AND last_state IN ('set aside', 'failed')) DESC, execution_id DESC
) = 1;

DROP TABLE internal.logs;
DROP TABLE internal.files;
ALTER TABLE internal.new_logs RENAME TO logs;
ALTER TABLE internal.new_files RENAME TO files;

-- The encoding in force when a record was rejected. The first release gave it only in the message.
ALTER TABLE internal.rejections ADD COLUMN encoding VARCHAR;
UPDATE internal.rejections SET encoding = regexp_extract(message, ' is not (.+?) text\.', 1) WHERE code = 'encoding';

INSERT INTO internal.migrations VALUES (5, now());
