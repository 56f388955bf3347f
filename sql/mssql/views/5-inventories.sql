-- How the imported lists meet the logs. Nothing is stored, so logs that are loaded later count too.
-- docs/reference/migration.md states the rules. Where a match is in doubt, nothing is said to be unused.

-- Each login of the logs and each owner, and in how many domains its name is found.
CREATE VIEW internal.logins AS
SELECT user_name, account_key, is_logged,
  SUM(is_logged) OVER (PARTITION BY account_key) AS logged_domains, COUNT(*) OVER (PARTITION BY account_key) AS all_domains
FROM (
  SELECT user_name, RIGHT(user_name, CHARINDEX(N'\', REVERSE(user_name) + N'\') - 1) AS account_key, MAX(is_logged) AS is_logged
  FROM (
    SELECT internal.person_key(user_text) COLLATE Latin1_General_BIN2 AS user_name, 1 AS is_logged
    FROM internal.logged_texts GROUP BY user_text
    UNION ALL
    SELECT owner_key, 0 FROM internal.inventory_sites WHERE owner_key IS NOT NULL
  ) AS spellings
  GROUP BY user_name
) AS logins;
GO

-- The directory's entry for each of those logins. An entry with no domain serves only a login that
-- is in one domain.
CREATE VIEW internal.people AS
SELECT user_name, is_logged, login_key, display_name, department, mail, is_enabled
FROM (
  SELECT l.user_name, l.is_logged, p.login_key, p.display_name, p.department, p.mail, p.is_enabled,
    ROW_NUMBER() OVER (PARTITION BY l.user_name ORDER BY CASE WHEN p.login_key = l.user_name THEN 0 ELSE 1 END) AS place
  FROM internal.logins AS l
  JOIN internal.inventory_people AS p ON p.account_key = l.account_key
  WHERE p.login_key = l.user_name
    OR (p.login_key = p.account_key AND (l.all_domains = 1 OR (l.is_logged = 1 AND l.logged_domains = 1)))
) AS entries
WHERE place = 1;
GO

-- The rows of internal.known_sites. It is a function so that the hits are read once.
CREATE FUNCTION internal.match_sites() RETURNS @sites TABLE (
  site_url nvarchar(4000) COLLATE Latin1_General_BIN2, site_key nvarchar(4000) COLLATE Latin1_General_BIN2,
  row_no int, site_guid uniqueidentifier,
  host_key nvarchar(4000) COLLATE Latin1_General_BIN2, path_key nvarchar(4000) COLLATE Latin1_General_BIN2,
  application_key nvarchar(4000) COLLATE Latin1_General_BIN2, last_use datetime2(0), logs_from date, logs_to date,
  other_host nvarchar(4000) COLLATE Latin1_General_BIN2
) AS
BEGIN
  DECLARE @logged TABLE (
    site_key nvarchar(4000) COLLATE Latin1_General_BIN2, site_guid uniqueidentifier,
    host_key nvarchar(4000) COLLATE Latin1_General_BIN2, path_key nvarchar(4000) COLLATE Latin1_General_BIN2,
    application_key nvarchar(4000) COLLATE Latin1_General_BIN2, last_use datetime2(0), logs_from date, logs_to date,
    logged_web nvarchar(4000) COLLATE Latin1_General_BIN2
  );
  INSERT INTO @logged
  SELECT site_key, site_guid, internal.host_of(logged_site) COLLATE Latin1_General_BIN2 AS host_key,
    SUBSTRING(logged_site, LEN(internal.origin_of(logged_site)) + 1, 4000) AS path_key,
    COALESCE(web_application, internal.origin_of(site_key) COLLATE Latin1_General_BIN2) AS application_key,
    MAX(MAX(last_use)) OVER (PARTITION BY site_key) AS last_use, MIN(logs_from) AS logs_from, MAX(logs_to) AS logs_to,
    logged_web
  FROM internal.logged_webs
  GROUP BY site_key, site_guid, logged_site, web_application, logged_web;

  WITH
  -- The web applications that a host or a content database belongs to.
  applications AS (
    SELECT host_key AS group_key, application_key FROM @logged
    UNION
    SELECT i.group_key, l.application_key
    FROM internal.inventory_sites AS i JOIN @logged AS l ON l.site_guid = i.site_guid
    WHERE i.site_guid <> '00000000-0000-0000-0000-000000000000'
  ),
  -- A listed site is a logged one by its GUID, by its URL, or by its path under another host of the same web application.
  candidates AS (
    SELECT i.row_no, 1 AS doubt, l.site_key, l.last_use
    FROM internal.inventory_sites AS i JOIN @logged AS l ON l.site_guid = i.site_guid
    WHERE i.site_guid <> '00000000-0000-0000-0000-000000000000'
    UNION ALL
    SELECT i.row_no, CASE WHEN l.host_key = i.host_key THEN 2 ELSE 3 END, l.site_key, l.last_use
    FROM internal.inventory_sites AS i
    JOIN applications AS a ON a.group_key = i.group_key
    JOIN @logged AS l ON l.application_key = a.application_key AND l.path_key = i.path_key
  ),
  -- Where the logs have a web, a listed site with no hits of its own may be that web, and so is not judged.
  web_paths AS (
    SELECT DISTINCT a.group_key, l.path_key + '/' + p.prefix AS path_key
    FROM @logged AS l
    CROSS APPLY internal.prefixes(l.logged_web) AS p
    JOIN applications AS a ON a.application_key = l.application_key
    WHERE l.logged_web <> ''
  ),
  -- IIS logs don't say which hosts are one web application. So a host that the list lacks may be another name of one that it has.
  unlisted_hosts AS (
    SELECT path_key, MAX(host_key) AS host_key, MAX(last_use) AS last_use
    FROM @logged
    WHERE last_use IS NOT NULL AND application_key LIKE 'http%' AND application_key NOT IN (
      SELECT application_key FROM applications WHERE group_key IN (SELECT group_key FROM internal.inventory_sites)
    )
    GROUP BY path_key
  ),
  -- Of two equal candidates, the one in use wins. Of two rows for one logged site, the first takes its name.
  listed AS (
    SELECT i.*, c.site_key,
      ROW_NUMBER() OVER (
        PARTITION BY c.site_key
        ORDER BY CASE WHEN i.url_key = c.site_key THEN 0 WHEN i.host_key <> '' THEN 1 ELSE 2 END, c.doubt, i.row_no
      ) AS claim
    FROM internal.inventory_sites AS i
    LEFT JOIN (
      SELECT row_no, doubt, site_key,
        ROW_NUMBER() OVER (PARTITION BY row_no ORDER BY doubt, COALESCE(last_use, '1900-01-01') DESC, site_key) AS place
      FROM candidates
    ) AS c ON c.row_no = i.row_no AND c.place = 1
  ),
  all_names AS (
    SELECT DISTINCT site_key AS site_url, site_key, CAST(NULL AS int) AS row_no, site_guid, host_key, path_key, application_key,
      last_use, logs_from, logs_to, CAST(NULL AS nvarchar(4000)) COLLATE Latin1_General_BIN2 AS other_host, 0 AS is_used_there
    FROM @logged
    UNION ALL
    SELECT CASE WHEN i.site_key IS NOT NULL AND i.claim = 1 THEN i.site_key ELSE i.url_key END, i.site_key, i.row_no,
      i.site_guid, i.host_key, i.path_key, COALESCE(s.application_key, g.application_key),
      s.last_use, COALESCE(s.logs_from, g.logs_from), COALESCE(s.logs_to, g.logs_to), u.host_key,
      CASE WHEN DATEDIFF(day, CAST(s.last_use AS date), s.logs_to) < 90 THEN 0
        WHEN u.last_use > COALESCE(s.last_use, '1900-01-01') THEN 1 ELSE 0 END
    FROM listed AS i
    LEFT JOIN unlisted_hosts AS u ON u.path_key = i.path_key
    LEFT JOIN (
      SELECT site_key, MAX(application_key) AS application_key, MAX(last_use) AS last_use,
        MIN(logs_from) AS logs_from, MAX(logs_to) AS logs_to
      FROM @logged GROUP BY site_key
    ) AS s ON s.site_key = i.site_key
    LEFT JOIN web_paths AS w ON w.group_key = i.group_key AND w.path_key = i.path_key
    LEFT JOIN (
      SELECT a.group_key, MAX(l.application_key) AS application_key, MIN(l.logs_from) AS logs_from, MAX(l.logs_to) AS logs_to
      FROM applications AS a JOIN @logged AS l ON l.application_key = a.application_key
      GROUP BY a.group_key
    ) AS g ON g.group_key = i.group_key AND w.path_key IS NULL
    WHERE i.site_key IS NULL OR i.claim = 1 OR i.host_key <> ''
  )
  -- A site is not judged if it would look unused but its path was used on an unlisted host. Nor is it if the list has two sites
  -- where the logs have one, as when a site moved and another took its URL.
  INSERT INTO @sites
  SELECT site_url, site_key, row_no, site_guid, host_key, path_key, application_key, last_use, logs_from,
    CASE WHEN MAX(is_used_there) OVER (PARTITION BY site_url) = 1 THEN NULL
      WHEN site_key IN (
        SELECT site_key FROM listed GROUP BY site_key HAVING MIN(path_key) <> MAX(path_key)
      ) THEN NULL ELSE logs_to END AS logs_to,
    other_host
  FROM all_names;
  RETURN;
END;
GO

-- A row for each name that a site collection has in the logs or in the inventory. site_url is the name that it is shown
-- under, site_key that of its hits, and row_no its row in the inventory. logs_to is NULL when no logs are known to cover it.
-- other_host is a host that the list lacks, on which people used the same path.
CREATE VIEW internal.known_sites AS
SELECT site_url, site_key, row_no, site_guid, host_key, path_key, application_key, last_use, logs_from, logs_to, other_host
FROM internal.match_sites();
GO

-- The site collection of each listed folder, and the rest of its path. That is the site with its GUID, or else the one with
-- the longest path above it, if nothing speaks against that one and no other fits as well. Other folders are left out.
CREATE VIEW internal.listed_folders AS
SELECT site_guid, host_key, folder_key, MAX(site_url) AS site_url, MAX(site_key) AS site_key, MAX(rest) AS rest,
  MIN(logs_from) AS logs_from, MAX(logs_to) AS logs_to
FROM (
  SELECT f.site_guid, f.host_key, f.folder_key, s.site_url, s.site_key, p.rest, s.logs_from, s.logs_to,
    RANK() OVER (
      PARTITION BY f.site_guid, f.host_key, f.folder_key
      ORDER BY CASE WHEN f.site_guid = s.site_guid AND s.has_guid = 1 THEN 0 ELSE 1 END, LEN(p.prefix) DESC
    ) AS place,
    CASE WHEN f.site_guid = s.site_guid AND s.has_guid = 1 THEN 1
      -- These are SharePoint's default paths for site collections, so the root site holds nothing below them.
      WHEN p.prefix = '' AND (f.folder_key LIKE '/sites/%' OR f.folder_key LIKE '/personal/%') THEN 0
      WHEN f.host_key <> '' THEN CASE WHEN f.host_key = s.host_key THEN 1 ELSE 0 END
      WHEN f.site_guid = '00000000-0000-0000-0000-000000000000' OR s.has_any_guid = 0 THEN 1
      ELSE 0 END AS fits
  FROM (SELECT DISTINCT site_guid, host_key, folder_key FROM internal.inventory_documents) AS f
  CROSS APPLY internal.prefixes(f.folder_key) AS p
  JOIN (
    SELECT *, MAX(has_guid) OVER (PARTITION BY site_url) AS has_any_guid
    FROM (
      SELECT *, CASE WHEN site_guid = '00000000-0000-0000-0000-000000000000' THEN 0 ELSE 1 END AS has_guid FROM internal.known_sites
    ) AS known
  ) AS s ON s.path_key = p.prefix
) AS candidates
WHERE place = 1 AND fits = 1
GROUP BY site_guid, host_key, folder_key
HAVING MIN(site_url) = MAX(site_url);
GO

-- Each path that was requested in a site collection, under each path that its web has had, with the URL that it is shown under.
CREATE VIEW internal.requested_paths AS
SELECT site_key, path_key, COALESCE(MAX(CASE WHEN logged_web = web_key THEN url END), MAX(url)) AS url
FROM (
  SELECT w.site_key, w.web_key, a.logged_web, w.web_url + '/' + d.document_key AS url,
    CASE WHEN a.logged_web = '' THEN '' ELSE '/' END + a.logged_web + '/' + d.document_key AS path_key
  FROM (
    SELECT site_guid, site_text, web_guid, web_text, internal.path_key(document_text) COLLATE Latin1_General_BIN2 AS document_key
    FROM internal.logged_hits
    GROUP BY site_guid, site_text, web_guid, web_text, document_text
  ) AS d
  JOIN internal.logged_webs AS w
    ON w.site_guid = d.site_guid AND w.site_text = d.site_text AND w.web_guid = d.web_guid AND w.web_text = d.web_text
  JOIN (SELECT DISTINCT web_url, path AS logged_web FROM internal.web_paths) AS a ON a.web_url = w.web_url
) AS paths
GROUP BY site_key, path_key;
GO

-- Each row of the inventory of documents. site_url is NULL when its site collection is not known, and logs_to also when no
-- logs cover that.
CREATE VIEW internal.listed_documents AS
SELECT d.kind, f.site_url,
  COALESCE(r.url, COALESCE(f.site_url + f.rest, d.host_key + d.folder_key) + '/' + d.name_key) AS url,
  CASE WHEN r.url IS NULL THEN 0 ELSE 1 END AS is_logged, f.logs_from, f.logs_to, d.size_bytes, d.last_modified
FROM internal.inventory_documents AS d
LEFT JOIN internal.listed_folders AS f ON f.site_guid = d.site_guid AND f.host_key = d.host_key AND f.folder_key = d.folder_key
LEFT JOIN internal.requested_paths AS r ON r.site_key = f.site_key AND r.path_key = f.rest + '/' + d.name_key;
GO

-- Tells the explorer that a list may have been replaced. On DuckDB it watches the file instead.
CREATE VIEW internal.last_import AS
SELECT MAX(end_time) AS end_time FROM internal.operations WHERE operation_type = 1005;
GO
