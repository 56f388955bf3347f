-- The views behind the report and exports. docs/report.md describes their columns.

-- Here and below, text is put in lower case and then compared by its code points, so that the database's own collation
-- changes no figure. NCHAR(304) is the dotted capital I, and 962 and 963 are the two small forms of sigma.
-- SQL Server refuses a COLLATE on an expression that already holds one, so each change of collation has its own SELECT.
CREATE VIEW dbo.AutomatedPatterns AS
SELECT field, pattern,
  REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(
    REPLACE(lowered COLLATE Latin1_General_BIN2, NCHAR(962), NCHAR(963)),
    '!', '!!'), '%', '!%'), '_', '!_'), '[', '!['), '*', '%') AS like_pattern
FROM (
  SELECT field, pattern, LOWER(dotless COLLATE Latin1_General_CI_AS) AS lowered
  FROM (
    SELECT field, pattern, REPLACE(RTRIM(pattern COLLATE Latin1_General_BIN2), NCHAR(304), N'i') AS dotless
    FROM internal.automated_patterns
  ) AS step1
) AS step2;
GO

-- The old package's rows may hold NULL and varchar.
CREATE VIEW internal.hit_keys AS
SELECT hit_time, site_id, site_url, web, document, full_url, user_name, referrer, query_string, user_agent, command,
  web_id, status, bytes, server, file_id, file_offset,
  REPLACE(site_lower COLLATE Latin1_General_BIN2, NCHAR(962), NCHAR(963)) AS site_key,
  REPLACE(web_lower COLLATE Latin1_General_BIN2, NCHAR(962), NCHAR(963)) AS web_key,
  REPLACE(document_lower COLLATE Latin1_General_BIN2, NCHAR(962), NCHAR(963)) AS document_key,
  REPLACE(user_lower COLLATE Latin1_General_BIN2, NCHAR(962), NCHAR(963)) AS user_key,
  referrer_text AS referrer_key,
  REPLACE(search_lower COLLATE Latin1_General_BIN2, NCHAR(962), NCHAR(963)) AS search_key,
  RTRIM(agent_text) AS agent_key,
  ending_lower COLLATE Latin1_General_BIN2 AS ending
FROM (
SELECT *,
  LOWER(REPLACE(RTRIM(site_text), NCHAR(304), N'i') COLLATE Latin1_General_CI_AS) AS site_lower,
  LOWER(REPLACE(RTRIM(SUBSTRING(web_text, PATINDEX('%[^/]%', web_text + '.'), 1000000)), NCHAR(304), N'i') COLLATE Latin1_General_CI_AS) AS web_lower,
  LOWER(REPLACE(RTRIM(SUBSTRING(document_text, PATINDEX('%[^/]%', document_text + '.'), 1000000)), NCHAR(304), N'i') COLLATE Latin1_General_CI_AS) AS document_lower,
  LOWER(REPLACE(RTRIM(user_text), NCHAR(304), N'i') COLLATE Latin1_General_CI_AS) AS user_lower,
  LOWER(REPLACE(RTRIM(LTRIM(command_text)), NCHAR(304), N'i') COLLATE Latin1_General_CI_AS) AS search_lower,
  LOWER(RIGHT(document_text, CHARINDEX('.', REVERSE(document_text))) COLLATE Latin1_General_CI_AS) AS ending_lower
FROM (
  SELECT *,
    LEFT(whole_site, LEN(whole_site + '.') - PATINDEX('%[^/ ]%', REVERSE(whole_site) + '.')) AS site_text,
    LEFT(whole_web, LEN(whole_web + '.') - PATINDEX('%[^/ ]%', REVERSE(whole_web) + '.')) AS web_text,
    LEFT(whole_document, LEN(whole_document + '.') - PATINDEX('%[^/ ]%', REVERSE(whole_document) + '.')) AS document_text
  FROM (
    SELECT *,
      CAST(COALESCE(site_url, '') AS nvarchar(4000)) COLLATE Latin1_General_BIN2 AS whole_site,
      CAST(COALESCE(web, '') AS nvarchar(4000)) COLLATE Latin1_General_BIN2 AS whole_web,
      CAST(COALESCE(document, '') AS nvarchar(max)) COLLATE Latin1_General_BIN2 AS whole_document,
      CAST(COALESCE(user_name, '') AS nvarchar(4000)) COLLATE Latin1_General_BIN2 AS user_text,
      CAST(COALESCE(referrer, '') AS nvarchar(max)) COLLATE Latin1_General_BIN2 AS referrer_text,
      CAST(COALESCE(command, '') AS nvarchar(max)) COLLATE Latin1_General_BIN2 AS command_text,
      CAST(COALESCE(user_agent, '') AS nvarchar(max)) COLLATE Latin1_General_BIN2 AS agent_text
    FROM dbo.Hits
  ) AS whole
) AS trimmed
) AS lowered;
GO

-- Each hit with the keys that it is grouped by, and with what it adds to each figure.
-- The patterns are tried on each different user agent and user, not on each hit.
CREATE VIEW dbo.ReportHits AS
SELECT *,
  CAST(1 AS bigint) AS hits,
  CAST(is_automated AS bigint) AS automated_hits,
  CAST(1 - is_automated AS bigint) AS human_hits,
  CAST((1 - is_automated) * (1 - is_asset) AS bigint) AS page_views,
  (1 - is_automated) * CAST(COALESCE(bytes, 0) AS bigint) AS human_bytes,
  CASE WHEN is_automated = 0 AND user_key <> '' THEN user_key END AS person,
  CASE WHEN is_automated = 0 THEN hit_time END AS use_time
FROM (
  SELECT k.hit_time, k.site_id, k.site_url, k.web, k.document, k.full_url, k.user_name, k.referrer, k.query_string,
    k.user_agent, k.command, k.web_id, k.status, k.bytes, k.server, k.file_id, k.file_offset,
    CAST(l.web_application AS nvarchar(400)) COLLATE Latin1_General_BIN2 AS web_application,
    CAST(k.hit_time AS date) AS day,
    DATEDIFF(day, CAST('19000101' AS date), CAST(k.hit_time AS date)) % 7 + 1 AS weekday,
    DATEPART(hour, k.hit_time) AS hour,
    k.site_key, k.web_key, k.document_key, k.user_key, k.referrer_key, k.search_key, k.agent_key,
    CASE WHEN k.ending IN ('.gif', '.jpg', '.png', '.bmp', '.css', '.mid', '.wav', '.ico', '.xml', '.au', '.js', '.class')
      THEN 1 ELSE 0 END AS is_asset,
    CASE WHEN agents.agent_key IS NULL AND users.user_key IS NULL THEN 0 ELSE 1 END AS is_automated
  FROM internal.hit_keys AS k
  LEFT JOIN internal.logs AS l ON l.file_id = k.file_id
  LEFT JOIN (
    SELECT DISTINCT a.agent_key FROM (
      SELECT agent_key, LOWER(REPLACE(agent_key, NCHAR(304), N'i') COLLATE Latin1_General_CI_AS) AS lowered
      FROM internal.hit_keys GROUP BY agent_key
    ) AS a
    JOIN dbo.AutomatedPatterns AS p ON p.field = 'agent'
      AND REPLACE(a.lowered COLLATE Latin1_General_BIN2, NCHAR(962), NCHAR(963)) LIKE '%' + p.like_pattern + '%' ESCAPE '!'
  ) AS agents ON agents.agent_key = k.agent_key
  LEFT JOIN (
    SELECT DISTINCT a.user_key FROM (SELECT DISTINCT user_key FROM internal.hit_keys) AS a
    JOIN dbo.AutomatedPatterns AS p ON p.field = 'user' AND '\' + a.user_key LIKE '%\' + p.like_pattern ESCAPE '!'
  ) AS users ON users.user_key = k.user_key
) AS keyed;
GO

-- Every site collection that has a hit, and the web application in whose logs it was.
CREATE VIEW dbo.LoggedSites AS
SELECT DISTINCT REPLACE(k.site_key, '%20', ' ') AS site_url, l.web_application
FROM internal.hit_keys AS k
LEFT JOIN internal.logs AS l ON l.file_id = k.file_id;
GO

-- The report reads the views below as they are written here, with its filters put on "ReportHits AS h".
-- In a URL, %20 is a space. They replace it after the hits are grouped, which is far less work.

-- What each person did with each URL. The views of content and of users add these rows up.
CREATE VIEW internal.visits AS
SELECT REPLACE(site_key, '%20', ' ') AS site_url,
  REPLACE(site_key + CASE WHEN web_key = '' THEN N'' ELSE N'/' + web_key END, '%20', ' ') AS web_url,
  REPLACE(site_key + CASE WHEN web_key = '' THEN N'' ELSE N'/' + web_key END
    + CASE WHEN document_key = '' THEN N'' ELSE N'/' + document_key END, '%20', ' ') AS url,
  CASE WHEN is_asset = 1 THEN 'asset'
    WHEN RIGHT(document_key, CHARINDEX('.', REVERSE(document_key)))
      IN ('', '.aspx', '.asp', '.htm', '.html', '.asmx', '.ashx', '.axd', '.svc', '.dll')
      OR RIGHT(document_key, CHARINDEX('.', REVERSE(document_key))) LIKE '%/%' THEN 'page'
    ELSE 'document' END AS kind,
  user_key AS user_name, CASE WHEN SUM(human_hits) > 0 AND user_key <> '' THEN user_key END AS person,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, SUM(human_bytes) AS human_bytes, MAX(use_time) AS use_time
FROM dbo.ReportHits AS h
GROUP BY site_key, web_key, document_key, is_asset, user_key;
GO

CREATE VIEW dbo.DailyUsage AS
SELECT day,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM dbo.ReportHits AS h
GROUP BY day;
GO

CREATE VIEW dbo.HourlyUsage AS
SELECT weekday, hour,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM dbo.ReportHits AS h
GROUP BY weekday, hour;
GO

CREATE VIEW dbo.SiteUsage AS
SELECT site_url,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM internal.visits AS v
GROUP BY site_url;
GO

CREATE VIEW dbo.WebUsage AS
SELECT site_url, web_url,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM internal.visits AS v
GROUP BY site_url, web_url;
GO

CREATE VIEW dbo.DocumentUsage AS
SELECT site_url, url, kind,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM internal.visits AS v
GROUP BY site_url, url, kind;
GO

CREATE VIEW dbo.UserUsage AS
SELECT user_name, COUNT(DISTINCT CASE WHEN human_hits > 0 THEN site_url END) AS sites,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM internal.visits AS v
GROUP BY user_name;
GO

CREATE VIEW dbo.SiteUserUsage AS
SELECT site_url, user_name,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM internal.visits AS v
GROUP BY site_url, user_name;
GO

CREATE VIEW dbo.SearchUsage AS
SELECT search_key AS search_term,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM dbo.ReportHits AS h
WHERE search_key <> ''
GROUP BY search_key;
GO

CREATE VIEW dbo.AgentUsage AS
SELECT agent_key AS user_agent,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM dbo.ReportHits AS h
GROUP BY agent_key;
GO

-- A referrer is inside the farm when some hit, on any day, was to its host. A default port is as good as none.
CREATE VIEW dbo.ReferrerUsage AS
SELECT r.referrer, CASE WHEN farm.host IS NULL THEN 0 ELSE 1 END AS is_inside,
  r.hits, r.automated_hits, r.human_hits, r.page_views, r.people, r.bytes, r.last_use
FROM (
  SELECT referrer, LEFT(referrer, CHARINDEX('/', referrer + '///', CHARINDEX('//', referrer) + 2) - 1) AS origin,
    SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
    SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
  FROM (
    SELECT REPLACE(REPLACE(lowered COLLATE Latin1_General_BIN2, NCHAR(962), NCHAR(963)), '%20', ' ') AS referrer,
      person, hits, automated_hits, human_hits, page_views, human_bytes, use_time
    FROM (
    SELECT LOWER(REPLACE(RTRIM(LEFT(referrer_key, CHARINDEX('?', referrer_key + '?') - 1)), NCHAR(304), N'i')
      COLLATE Latin1_General_CI_AS) AS lowered,
      person, SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
      SUM(page_views) AS page_views, SUM(human_bytes) AS human_bytes, MAX(use_time) AS use_time
    FROM dbo.ReportHits AS h
    GROUP BY referrer_key, person
    ) AS grouped
  ) AS whole
  WHERE referrer <> ''
  GROUP BY referrer
) AS r
LEFT JOIN (
  SELECT DISTINCT CASE WHEN origin LIKE 'http://%:80' THEN SUBSTRING(origin, 8, LEN(origin) - 10)
    WHEN origin LIKE 'https://%:443' THEN SUBSTRING(origin, 9, LEN(origin) - 12)
    WHEN origin LIKE '%//%' THEN SUBSTRING(origin, CHARINDEX('//', origin) + 2, 1000) ELSE origin END AS host
  FROM (SELECT LEFT(site_url, CHARINDEX('/', site_url + '///', CHARINDEX('//', site_url) + 2) - 1) AS origin FROM dbo.LoggedSites) AS s
) AS farm ON farm.host = CASE WHEN r.origin LIKE 'http://%:80' THEN SUBSTRING(r.origin, 8, LEN(r.origin) - 10)
  WHEN r.origin LIKE 'https://%:443' THEN SUBSTRING(r.origin, 9, LEN(r.origin) - 12)
  WHEN r.origin LIKE '%//%' THEN SUBSTRING(r.origin, CHARINDEX('//', r.origin) + 2, 1000) ELSE r.origin END;
GO

-- When people last used each site, page and document, in all the hits that are held.
CREATE VIEW dbo.LastUse AS
WITH requested AS (
  SELECT web_application, site_id, REPLACE(site_key, '%20', ' ') AS site_url,
    CASE WHEN is_asset = 1 THEN 'asset'
      WHEN RIGHT(document_key, CHARINDEX('.', REVERSE(document_key)))
        IN ('', '.aspx', '.asp', '.htm', '.html', '.asmx', '.ashx', '.axd', '.svc', '.dll')
        OR RIGHT(document_key, CHARINDEX('.', REVERSE(document_key))) LIKE '%/%' THEN 'page'
      ELSE 'document' END AS kind,
    LEFT(site_key, CHARINDEX('/', site_key + '///', CHARINDEX('//', site_key) + 2) - 1) AS origin,
    REPLACE(site_key + CASE WHEN web_key = '' THEN N'' ELSE N'/' + web_key END
      + CASE WHEN document_key = '' THEN N'' ELSE N'/' + document_key END, '%20', ' ') AS url,
    MIN(hit_time) AS first_hit, MAX(hit_time) AS last_hit, MAX(use_time) AS last_use,
    SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits
  FROM dbo.ReportHits
  GROUP BY web_application, site_id, site_key, web_key, document_key, is_asset
),
-- A site can be reached under several host names, and crawlers keep to one. Use under any of them counts for all.
compared AS (
  SELECT site_url, url, kind, first_hit, automated_hits, human_hits,
    MAX(last_use) OVER (PARTITION BY site_id, SUBSTRING(site_url, LEN(origin) + 1, 1000000)) AS site_use,
    MAX(last_use) OVER (PARTITION BY site_id, SUBSTRING(url, LEN(origin) + 1, 1000000)) AS url_use,
    MIN(first_hit) OVER (PARTITION BY COALESCE(web_application, origin)) AS logs_from,
    MAX(last_hit) OVER (PARTITION BY COALESCE(web_application, origin)) AS logs_to
  FROM requested
),
-- Each row counts twice: for its URL and for its site.
items AS (
  SELECT CASE WHEN s.is_site = 1 THEN 'site' ELSE c.kind END AS kind, c.site_url,
    CASE WHEN s.is_site = 1 THEN c.site_url ELSE c.url END AS url,
    CASE WHEN s.is_site = 1 THEN c.site_use ELSE c.url_use END AS last_use, c.first_hit, c.automated_hits, c.human_hits,
    MIN(c.logs_from) OVER (PARTITION BY c.site_url) AS logs_from, MAX(c.logs_to) OVER (PARTITION BY c.site_url) AS logs_to
  FROM compared AS c
  JOIN (VALUES (0), (1)) AS s (is_site) ON s.is_site = 1 OR c.kind <> 'asset'
)
SELECT kind, MAX(site_url) AS site_url, url, MAX(last_use) AS last_use,
  CASE WHEN MAX(human_hits) = 0 AND MAX(last_use) IS NULL THEN DATEDIFF(day, MIN(logs_from), MAX(logs_to)) + 1
    ELSE COALESCE(DATEDIFF(day, MAX(last_use), MAX(logs_to)), 0) END AS idle_days,
  MIN(first_hit) AS first_hit, SUM(automated_hits) AS automated_hits,
  CAST(MIN(logs_from) AS date) AS logs_from, CAST(MAX(logs_to) AS date) AS logs_to
FROM items
GROUP BY kind, url;
GO

CREATE VIEW dbo.IdleContent AS
SELECT kind, site_url, url, last_use, idle_days, first_hit, automated_hits, logs_from, logs_to
FROM dbo.LastUse
WHERE idle_days >= 30 OR (last_use IS NULL AND idle_days > 0);
GO

CREATE VIEW dbo.LoggedDays AS
SELECT web_application, server, day, SUM(row_count) AS hits, SUM(pruned_count) AS pruned_hits
FROM internal.logs
GROUP BY web_application, server, day;
GO
