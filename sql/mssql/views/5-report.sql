-- The views for users' own reports. docs/reference/views.md describes their columns. The report and export commands compute the same
-- figures in src/store/queries/report-*.ts, with filters and in fewer passes, and test/report holds the two equal.

-- Each hit with the keys that it is grouped by, and with what it adds to each figure.
-- New columns go last: on SQL Server, a user's view that says SELECT * finds them by position.
CREATE VIEW dbo.ReportHits AS
SELECT hit_time, site_id, site_url, web, document, full_url, user_name, referrer, query_string, user_agent, command,
  web_id, status, bytes, server, file_id, file_offset, web_application, day, weekday, hour,
  site_key, web_key, document_key, user_key, referrer_key, search_key, agent_key,
  CASE kind WHEN 'asset' THEN 1 ELSE 0 END AS is_asset, is_automated,
  CAST(1 AS bigint) AS hits,
  CAST(is_automated AS bigint) AS automated_hits,
  CAST(1 - is_automated AS bigint) AS human_hits,
  CAST(CASE WHEN is_automated = 0 AND is_range = 0 AND kind IN ('page', 'document') THEN 1 ELSE 0 END AS bigint) AS page_views,
  (1 - is_automated) * CAST(COALESCE(bytes, 0) AS bigint) AS human_bytes,
  CASE WHEN is_automated = 0 AND user_key <> '' THEN user_key END AS person,
  CASE WHEN is_automated = 0 THEN hit_time END AS use_time,
  kind, DATEADD(day, 1 - DATEPART(day, hit_time), CAST(hit_time AS date)) AS month, source, client_ip
FROM (
  SELECT h.*, CASE h.source WHEN 'iis' THEN h.iis_application ELSE l.web_application COLLATE Latin1_General_BIN2 END AS web_application,
    CAST(h.hit_time AS date) AS day,
    DATEDIFF(day, CAST('19000101' AS date), CAST(h.hit_time AS date)) % 7 + 1 AS weekday,
    DATEPART(hour, h.hit_time) AS hour,
    w.site_key, w.web_key, d.document_key, CASE h.is_service WHEN 1 THEN 'service' ELSE d.kind END AS kind, u.user_key,
    CAST(COALESCE(h.referrer, '') AS nvarchar(max)) COLLATE Latin1_General_BIN2 AS referrer_key,
    CASE WHEN h.search_text = '' THEN '' ELSE internal.search_key(h.search_text) END COLLATE Latin1_General_BIN2 AS search_key,
    RTRIM(h.agent_text) AS agent_key,
    CASE WHEN u.is_automated + a.is_automated > 0 THEN 1 ELSE 0 END AS is_automated
  FROM internal.logged_hits AS h
  LEFT JOIN internal.logs AS l ON l.file_id = h.file_id
  LEFT JOIN (
    SELECT site_guid, site_text, web_guid, web_text, MAX(site_key) AS site_key, MAX(web_key) AS web_key
    FROM internal.logged_webs
    GROUP BY site_guid, site_text, web_guid, web_text
  ) AS w ON w.site_guid = h.site_guid AND w.site_text = h.site_text AND w.web_guid = h.web_guid AND w.web_text = h.web_text
  JOIN (
    SELECT document_text, document_key, internal.kind_of(document_key) AS kind
    FROM (
      SELECT document_text, internal.path_key(document_text) COLLATE Latin1_General_BIN2 AS document_key
      FROM internal.logged_hits GROUP BY document_text
    ) AS documents
  ) AS d ON d.document_text = h.document_text
  JOIN (
    SELECT user_text, user_key, internal.is_automated_user(user_key) AS is_automated
    FROM (
      SELECT user_text, internal.person_key(user_text) COLLATE Latin1_General_BIN2 AS user_key
      FROM internal.logged_texts GROUP BY user_text
    ) AS users
  ) AS u ON u.user_text = h.user_text
  JOIN (
    SELECT agent_text, internal.is_automated_agent(agent_text) AS is_automated
    FROM (SELECT DISTINCT agent_text FROM internal.logged_texts) AS agents
  ) AS a ON a.agent_text = h.agent_text
) AS keyed;
GO

-- Every site collection that has a hit, and the web application in whose logs it was.
CREATE VIEW dbo.LoggedSites AS
SELECT DISTINCT site_key AS site_url, web_application FROM internal.logged_webs;
GO

-- What each person did with each URL. The views of content and of users add these rows up.
CREATE VIEW internal.visits AS
SELECT site_key AS site_url, site_key + CASE WHEN web_key = '' THEN '' ELSE '/' + web_key END AS web_url,
  site_key + CASE WHEN web_key = '' THEN '' ELSE '/' + web_key END
    + CASE WHEN document_key = '' THEN '' ELSE '/' + document_key END AS url,
  kind, user_key AS user_name, CASE WHEN SUM(human_hits) > 0 AND user_key <> '' THEN user_key END AS person,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, SUM(human_bytes) AS human_bytes, MAX(use_time) AS use_time, MIN(hit_time) AS first_hit
FROM dbo.ReportHits
WHERE site_key IS NOT NULL -- It is NULL where a load adds a web's first hits while this is read.
GROUP BY site_key, web_key, document_key, kind, user_key;
GO

CREATE VIEW dbo.DailyUsage AS
SELECT day,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM dbo.ReportHits
GROUP BY day;
GO

CREATE VIEW dbo.MonthlyUsage AS
SELECT month,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM dbo.ReportHits
GROUP BY month;
GO

CREATE VIEW dbo.HourlyUsage AS
SELECT weekday, hour,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM dbo.ReportHits
GROUP BY weekday, hour;
GO

CREATE VIEW dbo.SiteUsage AS
SELECT site_url,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM internal.visits
GROUP BY site_url;
GO

CREATE VIEW dbo.WebUsage AS
SELECT site_url, web_url,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM internal.visits
GROUP BY site_url, web_url;
GO

CREATE VIEW dbo.DocumentUsage AS
SELECT site_url, url, kind,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM internal.visits
GROUP BY site_url, url, kind;
GO

CREATE VIEW dbo.UserUsage AS
SELECT v.user_name, COUNT(DISTINCT CASE WHEN human_hits > 0 THEN site_url END) AS sites,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use,
  MAX(p.display_name) AS display_name, MAX(p.department) AS department
FROM internal.visits AS v
LEFT JOIN internal.people AS p ON p.user_name = v.user_name
GROUP BY v.user_name;
GO

CREATE VIEW dbo.SiteUserUsage AS
SELECT site_url, v.user_name,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use,
  MAX(p.display_name) AS display_name, MAX(p.department) AS department
FROM internal.visits AS v
LEFT JOIN internal.people AS p ON p.user_name = v.user_name
GROUP BY site_url, v.user_name;
GO

-- department is empty for anonymous hits, and for logins with no entry or no department.
CREATE VIEW dbo.DepartmentUsage AS
SELECT COALESCE(p.department, '') AS department,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM internal.visits AS v
LEFT JOIN internal.people AS p ON p.user_name = v.user_name
GROUP BY COALESCE(p.department, '');
GO

CREATE VIEW dbo.SearchUsage AS
SELECT search_key AS search_term,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM dbo.ReportHits
WHERE search_key <> ''
GROUP BY search_key;
GO

CREATE VIEW dbo.AgentUsage AS
SELECT agent_key AS user_agent,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM dbo.ReportHits
GROUP BY agent_key;
GO

-- Every URL that a web has: each name of its site collection, with each of its own paths.
CREATE VIEW internal.web_aliases AS
SELECT s.logged_site + CASE WHEN w.logged_web = '' THEN '' ELSE '/' + w.logged_web END AS alias,
  w.web_url, MAX(w.last_hit) AS last_hit
FROM internal.logged_webs AS w
JOIN (SELECT DISTINCT site_key, logged_site FROM internal.logged_webs) AS s ON s.site_key = w.site_key
GROUP BY s.logged_site, w.logged_web, w.web_url;
GO

-- A referrer that starts with a URL of a web is shown below that web's name. Of several, the longest URL wins, and
-- then the web that had it last. A referrer is inside the farm when some hit, on any day, was to its host.
CREATE VIEW internal.referrer_names AS
SELECT referrer_text, referrer, CASE WHEN farm.host IS NULL THEN 0 ELSE 1 END AS is_inside
FROM (
  SELECT r.referrer_text, r.host, COALESCE(a.web_url + p.rest, r.url) AS referrer,
    ROW_NUMBER() OVER (
      PARTITION BY r.referrer_text ORDER BY COALESCE(LEN(a.alias), -1) DESC, a.last_hit DESC, a.web_url
    ) AS place
  FROM (
    SELECT referrer_text, url, internal.host_of(url) COLLATE Latin1_General_BIN2 AS host
    FROM (
      SELECT referrer_text, internal.url_key(referrer_text) COLLATE Latin1_General_BIN2 AS url
      FROM internal.logged_texts GROUP BY referrer_text
    ) AS logged
  ) AS r
  CROSS APPLY internal.prefixes(r.url) AS p
  LEFT JOIN internal.web_aliases AS a ON a.alias = p.prefix AND a.alias <> ''
) AS candidates
LEFT JOIN (
  SELECT DISTINCT internal.host_of(logged_site) COLLATE Latin1_General_BIN2 AS host FROM internal.logged_webs
) AS farm ON farm.host = candidates.host
WHERE place = 1 AND referrer <> '';
GO

CREATE VIEW dbo.ReferrerUsage AS
SELECT r.referrer, r.is_inside,
  SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes, MAX(use_time) AS last_use
FROM dbo.ReportHits AS h
JOIN internal.referrer_names AS r ON r.referrer_text = LEFT(referrer_key, CHARINDEX('?', referrer_key + '?') - 1)
GROUP BY r.referrer, r.is_inside;
GO

-- When people last used each site collection, web, page and document, in all the hits that are held. A listed document
-- that was never requested is idle from the start of the logs, or from its last change if that is later.
CREATE VIEW dbo.LastUse AS
SELECT kind, site_url, url, last_use,
  COALESCE(DATEDIFF(day, CASE WHEN is_logged = 1 THEN CAST(COALESCE(last_use, first_hit) AS date)
    WHEN last_modified > logs_to THEN logs_to WHEN last_modified > logs_from THEN last_modified ELSE logs_from END, logs_to), 0) AS idle_days,
  first_hit, automated_hits, logs_from, logs_to, size_bytes, last_modified
FROM (
  -- A web's hits count for it, for each web above any of its paths, and for its site collection.
  SELECT k.kind, w.site_key AS site_url, p.prefix AS url, MAX(w.last_use) AS last_use, MIN(w.first_hit) AS first_hit,
    SUM(w.automated_hits) AS automated_hits, MIN(w.logs_from) AS logs_from, MAX(w.logs_to) AS logs_to,
    1 AS is_logged, CAST(NULL AS bigint) AS size_bytes, CAST(NULL AS date) AS last_modified
  FROM internal.logged_webs AS w
  JOIN (
    SELECT DISTINCT a.site_key, a.web_url, p.prefix
    FROM internal.web_paths AS a
    CROSS APPLY internal.prefixes(a.site_key + CASE WHEN a.path = '' THEN '' ELSE '/' END + a.path) AS p
  ) AS p ON p.site_key = w.site_key AND p.web_url = w.web_url
  JOIN (VALUES ('site'), ('web')) AS k (kind) ON k.kind = 'web' OR p.prefix = w.site_key
  GROUP BY k.kind, w.site_key, p.prefix
  HAVING k.kind = 'site' OR MAX(CASE WHEN p.prefix = w.web_url THEN 1 ELSE 0 END) = 1
  UNION ALL
  SELECT kind, MAX(site_url), url, MAX(use_time), MIN(first_hit), SUM(automated_hits), MIN(logs_from), MAX(logs_to),
    MAX(is_logged), MAX(size_bytes), MAX(last_modified)
  FROM (
    SELECT v.kind, v.site_url, v.url, v.use_time, v.first_hit, v.automated_hits, s.logs_from, s.logs_to,
      1 AS is_logged, CAST(NULL AS bigint) AS size_bytes, CAST(NULL AS date) AS last_modified, 1 AS is_sure
    FROM internal.visits AS v
    JOIN (SELECT DISTINCT site_key, logs_from, logs_to FROM internal.logged_webs) AS s ON s.site_key = v.site_url
    WHERE v.kind IN ('page', 'document')
    UNION ALL
    SELECT 'document', site_url, url, NULL, NULL, 0, logs_from, logs_to, is_logged, size_bytes, last_modified, 1
    FROM internal.listed_documents
    WHERE kind = 'document' AND logs_to IS NOT NULL
    UNION ALL
    SELECT u.kind, w.site_key, w.web_url + CASE WHEN u.document_key = '' THEN '' ELSE '/' END + u.document_key,
      u.last_use, u.first_hit, 0, w.logs_from, w.logs_to, 1, NULL, NULL, u.is_sure
    FROM internal.iis_use AS u
    JOIN internal.logged_webs AS w
      ON w.site_guid = u.site_guid AND w.site_text = u.site_text AND w.web_guid = u.web_guid AND w.web_text = u.web_text
  ) AS content
  GROUP BY kind, url
  HAVING MAX(is_sure) = 1
) AS items;
GO

CREATE VIEW dbo.IdleContent AS
SELECT kind, site_url, url, last_use, idle_days, first_hit, automated_hits, logs_from, logs_to, size_bytes, last_modified
FROM dbo.LastUse
WHERE idle_days >= 30;
GO

-- A row for each site collection of the logs or the inventory, judged by the last 90 days of its web application's logs.
-- logged_days is how many of those days have any hit in that web application.
CREATE VIEW dbo.MigrationPlan AS
WITH sites AS (
  SELECT site_url, MAX(site_key) AS site_key, MIN(row_no) AS row_no, MAX(application_key) AS application_key,
    MAX(last_use) AS last_use, MIN(logs_from) AS logs_from, MAX(logs_to) AS logs_to
  FROM internal.known_sites
  GROUP BY site_url
),
recent AS (
  SELECT s.site_key, s.application_key, h.day, h.person, SUM(h.page_views) AS page_views
  FROM dbo.ReportHits AS h
  JOIN sites AS s ON s.site_url = h.site_key
  WHERE DATEDIFF(day, h.day, s.logs_to) < 90
  GROUP BY s.site_key, s.application_key, h.day, h.person
)
SELECT site_url, owner, size_mb, people, page_views, last_use, verdict,
  CASE WHEN verdict IN ('never requested', 'idle') AND logged_days < 90
    THEN 'the logs cover only ' + CAST(logged_days AS varchar(10)) + ' of the 90 days'
    WHEN verdict IN ('never requested', 'idle') AND last_modified > COALESCE(CAST(last_use AS date), logs_from)
      AND DATEDIFF(day, last_modified, logs_to) < 90
    THEN 'the inventory has a later change' END AS caution,
  owner_name, owner_mail, secondary_owner, content_database, last_modified, logs_from, logs_to, logged_days
FROM (
  SELECT s.site_url, i.owner_key AS owner, i.size_mb, s.last_use, s.logs_from, s.logs_to, COALESCE(d.logged_days, 0) AS logged_days,
    CASE WHEN s.logs_to IS NOT NULL THEN COALESCE(u.people, 0) END AS people,
    CASE WHEN s.logs_to IS NOT NULL THEN COALESCE(u.page_views, 0) END AS page_views,
    CASE WHEN s.row_no IS NULL THEN 'not in the inventory'
      WHEN s.logs_to IS NULL THEN 'no logs'
      WHEN s.site_key IS NULL THEN 'never requested'
      WHEN DATEDIFF(day, CAST(s.last_use AS date), s.logs_to) < 90 THEN 'active'
      ELSE 'idle' END AS verdict,
    p.display_name AS owner_name, p.mail AS owner_mail, i.secondary_owner_key AS secondary_owner, i.content_database, i.last_modified
  FROM sites AS s
  LEFT JOIN internal.inventory_sites AS i ON i.row_no = s.row_no
  LEFT JOIN internal.people AS p ON p.user_name = i.owner_key
  LEFT JOIN (
    SELECT site_key, COUNT(DISTINCT person) AS people, SUM(page_views) AS page_views FROM recent GROUP BY site_key
  ) AS u ON u.site_key = s.site_key
  LEFT JOIN (
    SELECT application_key, COUNT(DISTINCT day) AS logged_days FROM recent GROUP BY application_key
  ) AS d ON d.application_key = s.application_key
) AS judged;
GO

CREATE VIEW dbo.LoggedDays AS
SELECT web_application COLLATE DATABASE_DEFAULT AS web_application, server COLLATE DATABASE_DEFAULT AS server, day, SUM(row_count) AS hits, SUM(pruned_count) AS pruned_hits, 'usage' AS source
FROM internal.logs
WHERE format = N'wss'
GROUP BY web_application, server, day
UNION ALL
SELECT web_application COLLATE DATABASE_DEFAULT, server COLLATE DATABASE_DEFAULT, day, SUM(hits), 0, 'iis'
FROM internal.iis_days
WHERE is_covered = 0
GROUP BY web_application, server, day;
GO

-- Where each log was found, for telling which front end lacks a day: the folder that holds its GUID or W3SVC folder, or ''.
-- is_first is 1 for the place where it was first seen. Logs that were pruned to nothing are left out.
-- An IIS log stands for all days up to last_day. It can open with the last minutes of the day before its own.
CREATE VIEW internal.log_places AS
SELECT DISTINCT file_id, format, day, last_day, web_application, server, is_first,
  CASE WHEN guid_at > 0 THEN LEFT(path, guid_at - 1) ELSE N'' END AS folder
FROM (
  SELECT l.file_id, l.format, l.web_application, p.server, p.is_first, p.path,
    CASE WHEN l.format = N'wss' THEN l.day WHEN i.day > l.last_day THEN l.last_day ELSE COALESCE(i.day, l.first_day) END AS day,
    CASE WHEN l.format = N'wss' THEN l.day ELSE l.last_day END AS last_day,
    CHARINDEX(l.web_application COLLATE Latin1_General_BIN2, LOWER(p.path) COLLATE Latin1_General_BIN2) AS guid_at
  FROM internal.logs AS l
  JOIN (
    SELECT file_id, server, path, 1 AS is_first FROM internal.logs
    UNION ALL
    SELECT file_id, server, path, 0 FROM internal.files WHERE file_id IS NOT NULL
  ) AS p ON p.file_id = l.file_id
  LEFT JOIN (
    SELECT file_id, CAST(DATEADD(hour, 1, MIN([time])) AS date) AS day FROM dbo.IisLog
    WHERE file_id IN (SELECT file_id FROM internal.logs WHERE format = N'iis' AND first_day < last_day)
    GROUP BY file_id
  ) AS i ON i.file_id = l.file_id
  WHERE l.row_count > 0 OR l.pruned_count = 0
) AS places;
GO
