-- The lists that `import` brings. A _key is spelled as the views compare it. A path starts with a slash, or is empty for
-- the root of a host. A missing host is empty, and a missing GUID is all zeros.
CREATE TABLE internal.inventory_sites (
  row_no INTEGER NOT NULL,
  site_guid UUID NOT NULL,
  url_key VARCHAR NOT NULL,         -- or, with neither host nor path, the GUID
  host_key VARCHAR NOT NULL,
  path_key VARCHAR,
  group_key VARCHAR,                -- equal for sites of one web application: the host, or else the content database
  owner_key VARCHAR,
  secondary_owner_key VARCHAR,
  content_database VARCHAR,
  size_mb DOUBLE,
  last_modified DATE
);

CREATE TABLE internal.inventory_documents (
  site_guid UUID NOT NULL,
  host_key VARCHAR NOT NULL,
  folder_key VARCHAR NOT NULL,
  name_key VARCHAR NOT NULL,
  kind VARCHAR NOT NULL,
  size_bytes BIGINT,
  last_modified DATE
);

CREATE TABLE internal.inventory_people (
  login_key VARCHAR NOT NULL,
  account_key VARCHAR NOT NULL,     -- the login without a domain
  display_name VARCHAR,
  department VARCHAR,
  mail VARCHAR,
  is_enabled INTEGER
);

INSERT INTO internal.migrations VALUES (10, now());
