-- The lists that `import` brings. A _key is spelled as the views compare it. A path starts with a slash, or is empty for
-- the root of a host. A missing host is empty, and a missing GUID is all zeros.
CREATE TABLE internal.inventory_sites (
  row_no int NOT NULL,
  site_guid uniqueidentifier NOT NULL,
  url_key nvarchar(1000) COLLATE Latin1_General_BIN2 NOT NULL, -- or, with neither host nor path, the GUID
  host_key nvarchar(1000) COLLATE Latin1_General_BIN2 NOT NULL,
  path_key nvarchar(1000) COLLATE Latin1_General_BIN2,
  group_key nvarchar(1000) COLLATE Latin1_General_BIN2, -- equal for sites of one web application: the host, or else the content database
  owner_key nvarchar(1000) COLLATE Latin1_General_BIN2,
  secondary_owner_key nvarchar(1000) COLLATE Latin1_General_BIN2,
  content_database nvarchar(1000) COLLATE Latin1_General_BIN2,
  size_mb float,
  last_modified date
);

CREATE TABLE internal.inventory_documents (
  site_guid uniqueidentifier NOT NULL,
  host_key nvarchar(1000) COLLATE Latin1_General_BIN2 NOT NULL,
  folder_key nvarchar(1000) COLLATE Latin1_General_BIN2 NOT NULL,
  name_key nvarchar(1000) COLLATE Latin1_General_BIN2 NOT NULL,
  kind nvarchar(8) COLLATE Latin1_General_BIN2 NOT NULL,
  size_bytes bigint,
  last_modified date
);

CREATE TABLE internal.inventory_people (
  login_key nvarchar(1000) COLLATE Latin1_General_BIN2 NOT NULL,
  account_key nvarchar(1000) COLLATE Latin1_General_BIN2 NOT NULL, -- the login without a domain
  display_name nvarchar(1000) COLLATE Latin1_General_BIN2,
  department nvarchar(1000) COLLATE Latin1_General_BIN2,
  mail nvarchar(1000) COLLATE Latin1_General_BIN2,
  is_enabled int
);
GO

GRANT INSERT, DELETE ON internal.inventory_sites TO etl_loader;
GRANT SELECT ON internal.inventory_sites TO etl_reader;
GRANT INSERT, DELETE ON internal.inventory_documents TO etl_loader;
GRANT SELECT ON internal.inventory_documents TO etl_reader;
GRANT INSERT, DELETE ON internal.inventory_people TO etl_loader;
GRANT SELECT ON internal.inventory_people TO etl_reader;
GO

INSERT INTO internal.migrations (version, applied_time) VALUES (11, SYSDATETIMEOFFSET());
