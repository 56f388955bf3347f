-- The requests of IIS logs, with their values as logged. NULL is "-", or a field that the file lacks.
CREATE TABLE IisLog (
  "time" TIMESTAMP NOT NULL,        -- UTC
  iis_site VARCHAR,
  computer VARCHAR,
  server_ip VARCHAR,
  port INTEGER,
  host VARCHAR,
  method VARCHAR,
  path VARCHAR,
  query VARCHAR,
  "user" VARCHAR,
  client_ip VARCHAR,
  user_agent VARCHAR,
  referrer VARCHAR,
  status INTEGER,
  substatus INTEGER,
  win32_status BIGINT,
  bytes_sent BIGINT,
  bytes_received BIGINT,
  time_taken_ms BIGINT,
  other_fields VARCHAR,             -- a JSON object; never cookies
  file_id INTEGER NOT NULL,
  file_offset BIGINT NOT NULL,
  execution_id INTEGER NOT NULL
);

-- Each folder below one of these is a site collection. In lower case, with no slash at either end.
CREATE TABLE internal.managed_paths (path VARCHAR NOT NULL);
INSERT INTO internal.managed_paths VALUES ('sites'), ('personal'), ('teams');

-- The --host of its source, for requests that name none.
ALTER TABLE internal.logs ADD COLUMN host VARCHAR;

-- What a file was found to be, and where its records hold dates, the days of its hits.
ALTER TABLE internal.files ADD COLUMN format VARCHAR;
ALTER TABLE internal.files ADD COLUMN first_day DATE;
ALTER TABLE internal.files ADD COLUMN last_day DATE;

-- How to read its bytes, where that is not as its log's layout says. An IIS log's fields can change at each header.
ALTER TABLE internal.rejections ADD COLUMN layout VARCHAR;

INSERT INTO internal.migrations VALUES (9, now());
