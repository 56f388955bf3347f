-- The views behind the report and exports. docs/report.md describes their columns.

-- Text as it is grouped. SQL Server ignores trailing spaces, and a capital sigma has two small forms.
CREATE OR REPLACE MACRO internal.folded(text) AS replace(lower(rtrim(text, ' ')), 'ς', 'σ');

-- The host of an origin, with its port unless that is the scheme's default.
CREATE OR REPLACE MACRO internal.host_of(origin) AS
  regexp_replace(regexp_replace(origin, '^(http://.*):80$|^(https://.*):443$', '\1\2'), '^.*?//', '');

CREATE VIEW AutomatedPatterns AS
SELECT field, pattern,
  replace(replace(replace(replace(internal.folded(pattern), '!', '!!'), '%', '!%'), '_', '!_'), '*', '%') AS like_pattern
FROM internal.automated_patterns;

-- Each hit with the keys that it is grouped by, and with what it adds to each figure.
-- The patterns are tried on each different user agent and user, not on each hit.
CREATE VIEW ReportHits AS
SELECT *,
  CAST(1 AS bigint) AS hits,
  CAST(is_automated AS bigint) AS automated_hits,
  CAST(1 - is_automated AS bigint) AS human_hits,
  CAST((1 - is_automated) * (1 - is_asset) AS bigint) AS page_views,
  (1 - is_automated) * bytes AS human_bytes,
  CASE WHEN is_automated = 0 AND user_key <> '' THEN user_key END AS person,
  CASE WHEN is_automated = 0 THEN hit_time END AS use_time
FROM (
  SELECT u."time" AS hit_time, u.id AS site_id, u.webapp AS site_url, u.sitecollection AS web, u.url AS document,
    concat_ws('/', nullif(rtrim(u.webapp, '/'), ''), nullif(trim(u.sitecollection, '/'), ''), nullif(ltrim(u.url, '/'), ''))
      AS full_url,
    u."user" AS user_name, u.referral AS referrer, u.querystring AS query_string, u.useragent AS user_agent, u.command,
    u.webid AS web_id, u.status, u.bytes, l.server, u.file_id, u.file_offset, l.web_application,
    CAST(u."time" AS DATE) AS day, isodow(u."time") AS weekday, hour(u."time") AS hour,
    internal.folded(rtrim(u.webapp, '/ ')) AS site_key,
    internal.folded(ltrim(rtrim(u.sitecollection, '/ '), '/')) AS web_key,
    internal.folded(ltrim(rtrim(u.url, '/ '), '/')) AS document_key,
    internal.folded(u."user") AS user_key,
    u.referral AS referrer_key,
    internal.folded(ltrim(u.command, ' ')) AS search_key,
    rtrim(u.useragent, ' ') AS agent_key,
    CAST(regexp_matches(u.url, '(?i)\.(gif|jpg|png|bmp|css|mid|wav|ico|xml|au|js|class)[/ ]*$') AS INTEGER) AS is_asset,
    CAST(u.useragent IN (
      SELECT a.useragent FROM (SELECT DISTINCT useragent FROM UsageLog) AS a
      JOIN AutomatedPatterns AS p
        ON p.field = 'agent' AND internal.folded(a.useragent) LIKE '%' || p.like_pattern || '%' ESCAPE '!'
    ) OR u."user" IN (
      SELECT a."user" FROM (SELECT DISTINCT "user" FROM UsageLog) AS a
      JOIN AutomatedPatterns AS p
        ON p.field = 'user' AND '\' || internal.folded(a."user") LIKE '%\' || p.like_pattern ESCAPE '!'
    ) AS INTEGER) AS is_automated
  FROM UsageLog AS u
  LEFT JOIN internal.logs AS l ON l.file_id = u.file_id
) AS keyed;

-- Every site collection that has a hit, and the web application in whose logs it was.
CREATE VIEW LoggedSites AS
SELECT DISTINCT replace(internal.folded(rtrim(u.webapp, '/ ')), '%20', ' ') AS site_url, l.web_application
FROM (SELECT DISTINCT webapp, file_id FROM UsageLog) AS u
LEFT JOIN internal.logs AS l ON l.file_id = u.file_id;

-- The report reads the views below as they are written here, with its filters put on "ReportHits AS h".
-- In a URL, %20 is a space. They replace it after the hits are grouped, which is far less work.

-- What each person did with each URL. The views of content and of users add these rows up.
CREATE VIEW internal.visits AS
SELECT replace(site_key, '%20', ' ') AS site_url,
  replace(site_key || CASE WHEN web_key = '' THEN '' ELSE '/' || web_key END, '%20', ' ') AS web_url,
  replace(site_key || CASE WHEN web_key = '' THEN '' ELSE '/' || web_key END
    || CASE WHEN document_key = '' THEN '' ELSE '/' || document_key END, '%20', ' ') AS url,
  CASE WHEN is_asset = 1 THEN 'asset'
    WHEN regexp_matches(document_key, '\.(aspx|asp|htm|html|asmx|ashx|axd|svc|dll)$|(^|/)[^./]*$') THEN 'page'
    ELSE 'document' END AS kind,
  user_key AS user_name, CASE WHEN SUM(human_hits) > 0 AND user_key <> '' THEN user_key END AS person,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, SUM(human_bytes) AS human_bytes, MAX(use_time) AS use_time
FROM ReportHits AS h
GROUP BY site_key, web_key, document_key, is_asset, user_key;

CREATE VIEW DailyUsage AS
SELECT day,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM ReportHits AS h
GROUP BY day;

CREATE VIEW HourlyUsage AS
SELECT weekday, hour,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM ReportHits AS h
GROUP BY weekday, hour;

CREATE VIEW SiteUsage AS
SELECT site_url,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM internal.visits AS v
GROUP BY site_url;

CREATE VIEW WebUsage AS
SELECT site_url, web_url,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM internal.visits AS v
GROUP BY site_url, web_url;

CREATE VIEW DocumentUsage AS
SELECT site_url, url, kind,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM internal.visits AS v
GROUP BY site_url, url, kind;

CREATE VIEW UserUsage AS
SELECT user_name, COUNT(DISTINCT CASE WHEN human_hits > 0 THEN site_url END) AS sites,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM internal.visits AS v
GROUP BY user_name;

CREATE VIEW SiteUserUsage AS
SELECT site_url, user_name,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM internal.visits AS v
GROUP BY site_url, user_name;

CREATE VIEW SearchUsage AS
SELECT search_key AS search_term,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM ReportHits AS h
WHERE search_key <> ''
GROUP BY search_key;

CREATE VIEW AgentUsage AS
SELECT agent_key AS user_agent,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM ReportHits AS h
GROUP BY agent_key;

-- A referrer is inside the farm when some hit, on any day, was to its host.
CREATE VIEW ReferrerUsage AS
SELECT r.referrer, CASE WHEN farm.host IS NULL THEN 0 ELSE 1 END AS is_inside,
  r.hits, r.automated_hits, r.human_hits, r.page_views, r.people, r.bytes, r.last_use
FROM (
  SELECT referrer, regexp_extract(referrer, '^(.*?//)?[^/]*') AS origin,
    SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
    SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
  FROM (
    SELECT replace(internal.folded(split_part(referrer_key, '?', 1)), '%20', ' ') AS referrer,
      person, SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
      SUM(page_views) AS page_views, SUM(human_bytes) AS human_bytes, MAX(use_time) AS use_time
    FROM ReportHits AS h
    GROUP BY referrer_key, person
  ) AS whole
  WHERE referrer <> ''
  GROUP BY referrer
) AS r
LEFT JOIN (
  SELECT DISTINCT internal.host_of(origin) AS host
  FROM (SELECT regexp_extract(site_url, '^(.*?//)?[^/]*') AS origin FROM LoggedSites) AS s
) AS farm ON farm.host = internal.host_of(r.origin);

-- When people last used each site, page and document, in all the hits that are held.
CREATE VIEW LastUse AS
WITH requested AS (
  SELECT web_application, site_id, replace(site_key, '%20', ' ') AS site_url,
    CASE WHEN is_asset = 1 THEN 'asset'
      WHEN regexp_matches(document_key, '\.(aspx|asp|htm|html|asmx|ashx|axd|svc|dll)$|(^|/)[^./]*$') THEN 'page'
      ELSE 'document' END AS kind,
    regexp_extract(site_key, '^(.*?//)?[^/]*') AS origin,
    replace(site_key || CASE WHEN web_key = '' THEN '' ELSE '/' || web_key END
      || CASE WHEN document_key = '' THEN '' ELSE '/' || document_key END, '%20', ' ') AS url,
    MIN(hit_time) AS first_hit, MAX(hit_time) AS last_hit, MAX(use_time) AS last_use,
    SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits
  FROM ReportHits
  GROUP BY web_application, site_id, site_key, web_key, document_key, is_asset
),
-- A site can be reached under several host names, and crawlers keep to one. Use under any of them counts for all.
compared AS (
  SELECT site_url, url, kind, first_hit, automated_hits, human_hits,
    MAX(last_use) OVER (PARTITION BY site_id, substring(site_url, length(origin) + 1)) AS site_use,
    MAX(last_use) OVER (PARTITION BY site_id, substring(url, length(origin) + 1)) AS url_use,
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
  CASE WHEN MAX(human_hits) = 0 AND MAX(last_use) IS NULL THEN DATEDIFF('day', MIN(logs_from), MAX(logs_to)) + 1
    ELSE COALESCE(DATEDIFF('day', MAX(last_use), MAX(logs_to)), 0) END AS idle_days,
  MIN(first_hit) AS first_hit, SUM(automated_hits) AS automated_hits,
  CAST(MIN(logs_from) AS date) AS logs_from, CAST(MAX(logs_to) AS date) AS logs_to
FROM items
GROUP BY kind, url;

CREATE VIEW IdleContent AS
SELECT kind, site_url, url, last_use, idle_days, first_hit, automated_hits, logs_from, logs_to
FROM LastUse
WHERE idle_days >= 30 OR (last_use IS NULL AND idle_days > 0);

CREATE VIEW LoggedDays AS
SELECT web_application, server, day, SUM(row_count) AS hits, SUM(pruned_count) AS pruned_hits
FROM internal.logs
GROUP BY web_application, server, day;
