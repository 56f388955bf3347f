-- The hits. The first ten columns are the SSIS package's, in its order and with its meanings.
-- Where that package made the table, take-over.sql comes before this script, and the table is kept.
IF OBJECT_ID(N'dbo.UsageLog') IS NULL
BEGIN
  CREATE TABLE dbo.UsageLog (
    id uniqueidentifier NOT NULL,
    [time] datetime2(0) NOT NULL,
    webapp nvarchar(400) NOT NULL,
    sitecollection nvarchar(400) NOT NULL,
    url nvarchar(max) NOT NULL,
    [user] nvarchar(400) NOT NULL,
    referral nvarchar(max) NOT NULL,
    command nvarchar(max) NOT NULL,
    useragent nvarchar(max) NOT NULL,
    querystring nvarchar(max) NOT NULL,
    webid uniqueidentifier NULL,
    status int NOT NULL,
    bytes bigint NOT NULL,
    flags int NOT NULL,
    file_id int NOT NULL,
    file_offset bigint NOT NULL,
    execution_id int NOT NULL
  );
  CREATE CLUSTERED INDEX UsageLog_time ON dbo.UsageLog ([time]);
  -- The ledger keeps each hit single, and this backs it up.
  CREATE UNIQUE INDEX UsageLog_record ON dbo.UsageLog (file_id, file_offset);
END;
GO

-- With one owner for all schemas, a right to a view is enough to read it.
CREATE SCHEMA internal AUTHORIZATION dbo;
GO

-- A row for each numbered script of this folder that has run.
CREATE TABLE internal.migrations (
  version int NOT NULL PRIMARY KEY,
  applied_time datetimeoffset(3) NOT NULL
);

-- The last number given out for each kind of id. Ids are taken in blocks, so that rows can be written in bulk.
CREATE TABLE internal.counters (
  name nvarchar(50) NOT NULL PRIMARY KEY,
  last_id bigint NOT NULL
);
GO

INSERT INTO internal.migrations (version, applied_time) VALUES (1, SYSDATETIMEOFFSET());
