-- Logs get a format, a range of days and fingerprints. Files get reason codes.

-- No hit is outside first_day and last_day. They differ from day when a log's times run over midnight.
ALTER TABLE internal.logs ADD first_day date NULL;
ALTER TABLE internal.logs ADD last_day date NULL;
ALTER TABLE internal.logs ADD format nvarchar(20) NULL;
-- For wss: the version, the header's size and the length block's place.
ALTER TABLE internal.logs ADD layout nvarchar(400) NULL;
-- Those that its text was decoded with; empty when that is not known.
ALTER TABLE internal.logs ADD encodings nvarchar(400) NULL;
-- A sample of its records. A load fills it in where it is NULL.
ALTER TABLE internal.logs ADD fingerprints varbinary(max) NULL;

-- Why a file is in its state, or is kept; "moss-etl files" puts it in words. The column reason now holds only what
-- the code does not say, such as a person's note, and reason_file_id is the log that the reason is about.
ALTER TABLE internal.files ADD reason_code nvarchar(40) NULL;
ALTER TABLE internal.files ADD reason_file_id int NULL;

-- The encoding in force when a record was rejected. The first release gave it only in the message.
ALTER TABLE internal.rejections ADD encoding nvarchar(100) NULL;

-- The source folders of each machine. By these a container that has a new host name finds its earlier files.
CREATE TABLE internal.sources (
  path_key nvarchar(32) NOT NULL PRIMARY KEY,  -- hex digits made of machine and path
  machine nvarchar(255) NOT NULL,
  path nvarchar(max) COLLATE Latin1_General_BIN2 NOT NULL,
  folder_id nvarchar(100) NOT NULL             -- the folder's number on its disk, and its time of creation
);
GO

UPDATE internal.logs
SET first_day = day, last_day = day, format = N'wss', encodings = N'',
  layout = CAST(wss_version AS nvarchar(10)) + N' ' + CAST(header_bytes AS nvarchar(10)) + N' ' + CAST(block_at AS nvarchar(10));

UPDATE internal.files
SET reason_code = CASE
    WHEN state = N'dismissed' THEN N'dismissed'
    WHEN reason = N'a rejection is open or was ignored' THEN N'rejection'
    WHEN reason LIKE N'its damaged end is filled only by a weak match%' THEN N'weak-end'
    WHEN reason LIKE N'rows of its log are missing%' THEN N'rows-differ'
    WHEN reason LIKE N'it can''t be archived: %' THEN N'not-archived'
    WHEN reason LIKE N'it can''t be deleted: %' THEN N'not-deleted'
    ELSE N'sentence'
  END
WHERE reason IS NOT NULL;
UPDATE internal.files SET reason = SUBSTRING(reason, CHARINDEX(N': ', reason) + 2, 4000)
WHERE reason_code IN (N'not-archived', N'not-deleted');

UPDATE internal.rejections
SET encoding = SUBSTRING(message, CHARINDEX(N' is not ', message) + 8, CHARINDEX(N' text.', message) - CHARINDEX(N' is not ', message) - 8)
WHERE code = N'encoding';

-- The next load looks at each skipped file again: it may be a destroyed log.
UPDATE internal.files SET stamp = N'' WHERE state = N'skipped';
GO

ALTER TABLE internal.logs DROP COLUMN wss_version;
ALTER TABLE internal.logs DROP COLUMN header_bytes;
ALTER TABLE internal.logs DROP COLUMN block_at;
GO

GRANT SELECT, INSERT, DELETE ON internal.sources TO etl_loader;
GRANT UPDATE ON internal.logs TO etl_loader;
-- A file that grows past midnight can show that its first hits were of the day before. A load then corrects their time.
GRANT UPDATE ([time]) ON dbo.UsageLog TO etl_loader;
GO

INSERT INTO internal.migrations (version, applied_time) VALUES (6, SYSDATETIMEOFFSET());
