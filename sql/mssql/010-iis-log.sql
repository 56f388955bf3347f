-- The requests of IIS logs, with their values as logged. NULL is "-", or a field that the file lacks.
-- Clients choose most of these texts, so no column has a length that could refuse one.
CREATE TABLE dbo.IisLog (
  [time] datetime2(0) NOT NULL,     -- UTC
  iis_site nvarchar(max) NULL,
  computer nvarchar(max) NULL,
  server_ip nvarchar(max) NULL,
  port int NULL,
  host nvarchar(max) NULL,
  method nvarchar(max) NULL,
  path nvarchar(max) NULL,
  query nvarchar(max) NULL,
  [user] nvarchar(max) NULL,
  client_ip nvarchar(max) NULL,
  user_agent nvarchar(max) NULL,
  referrer nvarchar(max) NULL,
  status int NULL,
  substatus int NULL,
  win32_status bigint NULL,
  bytes_sent bigint NULL,
  bytes_received bigint NULL,
  time_taken_ms bigint NULL,
  other_fields nvarchar(max) NULL,  -- a JSON object; never cookies
  file_id int NOT NULL,
  file_offset bigint NOT NULL,
  execution_id int NOT NULL
);
CREATE CLUSTERED INDEX IisLog_time ON dbo.IisLog ([time]);
-- The ledger keeps each hit single, and this backs it up.
CREATE UNIQUE INDEX IisLog_record ON dbo.IisLog (file_id, file_offset);

-- Each folder below one of these is a site collection. In lower case, with no slash at either end.
CREATE TABLE internal.managed_paths (path nvarchar(400) COLLATE Latin1_General_BIN2 NOT NULL PRIMARY KEY);

-- The --host of its source, for requests that name none.
ALTER TABLE internal.logs ADD host nvarchar(300) NULL;

-- What a file was found to be, and where its records hold dates, the days of its hits.
ALTER TABLE internal.files ADD format nvarchar(20) NULL;
ALTER TABLE internal.files ADD first_day date NULL;
ALTER TABLE internal.files ADD last_day date NULL;

-- How to read its bytes, where that is not as its log's layout says. An IIS log's fields can change at each header.
ALTER TABLE internal.rejections ADD layout nvarchar(max) NULL;
GO

INSERT INTO internal.managed_paths (path) VALUES (N'sites'), (N'personal'), (N'teams');

GRANT SELECT ON internal.managed_paths TO etl_reader;
GRANT SELECT, INSERT ON dbo.IisLog TO etl_loader;
GRANT SELECT ON dbo.IisLog TO etl_reader;
GO

INSERT INTO internal.migrations (version, applied_time) VALUES (10, SYSDATETIMEOFFSET());
