-- IIS requests as hits, and one history over both sources. docs/reference/iis.md states the rules. Nothing is stored, so logs and
-- inventories that are loaded later count too. With EXISTS (FROM IisLog), no usage log is read while that table is empty.
--
-- DuckDB plans and computes a view anew wherever it is named, so views on views multiply the work. From here on, each costly
-- step is therefore a macro, NAME_of, which takes the names of the relations that it reads. A view states each such relation
-- once, in its WITH clause. A macro's own WITH clause must not use a name that it may be given.

-- The requests that a usage log would hold, with the columns of internal.usage_hits that need no other log.
-- IIS writes a space as a plus. A crawler's "+http" is kept, since a pattern looks for it.
-- "Download a Copy" asks for download.aspx, and is a request for the document in its SourceUrl.
CREATE VIEW internal.iis_requests AS
SELECT "time" AS hit_time, "user" AS user_name, referrer, query AS query_string, user_agent, status, bytes_sent AS bytes,
  file_id, file_offset, client_ip, port, COALESCE(host, '') AS host_text,
  CASE WHEN query IS NOT NULL AND regexp_matches(path, '(?i)/_layouts/(15/)?download\.aspx$')
    -- internal.url_key would add to the planning of every view, also where there are no IIS logs.
    THEN COALESCE(nullif(regexp_extract(
      lower(try(url_decode(regexp_extract(query, '(?i)(?:^|&)sourceurl=([^&]*)', 1)))), '^(?:https?://[^/]*)?(/.*)', 1), ''), path)
    ELSE COALESCE(path, '') END AS path_text,
  replace(COALESCE("user", ''), '+', ' ') AS user_text,
  replace(replace(replace(COALESCE(user_agent, ''), '+', ' '), '  http', ' +http'), '( http', '(+http') AS agent_text,
  regexp_extract(COALESCE(referrer, ''), '^[^?]*') AS referrer_text,
  CASE WHEN method NOT IN ('GET', 'POST') THEN 1 ELSE 0 END AS is_service
FROM IisLog
WHERE COALESCE(status, 200) BETWEEN 200 AND 299 OR status = 304;

-- What people have said of paths: the URLs of site collections, the paths with a real plus, and the managed paths.
CREATE VIEW internal.listed_paths AS
SELECT 'managed' AS kind, path AS path_key FROM internal.managed_paths
UNION ALL
SELECT 'site', url_key FROM internal.inventory_sites WHERE host_key <> ''
UNION ALL
SELECT 'plus', folder_key || '/' || name_key FROM internal.inventory_documents WHERE contains(folder_key || name_key, '+');

-- Each host of the usage logs, on each day that it has hits.
CREATE VIEW internal.usage_hosts AS
SELECT internal.host_of(site_key) AS host_key, u.day, MAX(internal.origin_of(site_key)) AS origin, MAX(web_application) AS web_application
FROM (
  SELECT internal.path_key(webapp) AS site_key, day, file_id
  FROM (SELECT webapp, CAST("time" AS DATE) AS day, file_id FROM UsageLog WHERE EXISTS (FROM IisLog) GROUP BY ALL)
) AS u
LEFT JOIN internal.logs AS l USING (file_id)
GROUP BY ALL;

-- The requests of each log, host and day: which host they are for, and whether a usage log covers them.
-- is_matched: some usage log has that host. is_usage_day: some usage log has hits on that day.
CREATE VIEW internal.iis_days AS
WITH usage AS MATERIALIZED (FROM internal.usage_hosts),
listed AS (SELECT host_key FROM internal.inventory_sites),
named AS (
  SELECT r.*, l.server, l.web_application AS folder, l.host AS given_host,
    nullif(regexp_replace(lower(host_text), ':(80|443)$', ''), '') AS logged_host
  FROM (
    SELECT file_id, host_text, CAST(hit_time AS DATE) AS day, COUNT(*) AS hits, MIN(port) = 443 AND MAX(port) = 443 AS is_secure
    FROM internal.iis_requests
    GROUP BY ALL
  ) AS r
  JOIN internal.logs AS l USING (file_id)
),
chosen AS (
  SELECT *, CASE WHEN COALESCE(logged_host, given_host) IS NULL THEN 1 ELSE 0 END AS is_unknown,
    CAST(day IN (SELECT day FROM usage) AS INTEGER) AS is_usage_day,
    CASE WHEN logged_host NOT IN (SELECT host_key FROM usage) AND given_host IN (SELECT host_key FROM usage) THEN given_host
      WHEN logged_host NOT IN (SELECT host_key FROM usage UNION FROM listed) AND given_host IN (FROM listed) THEN given_host
      ELSE COALESCE(logged_host, given_host, folder, 'iis') END AS host_key
  FROM named
)
SELECT file_id, host_text, day, hits, server, host_key, is_unknown,
  COALESCE(h.origin, CASE WHEN bool_and(is_secure) OVER (PARTITION BY host_key) THEN 'https://' ELSE 'http://' END || host_key) AS host_origin,
  COALESCE(h.web_application, host_origin) AS web_application,
  CAST(h.origin IS NOT NULL AS INTEGER) AS is_matched, is_usage_day,
  CASE WHEN is_unknown = 1 THEN is_usage_day ELSE CAST(u.origin IS NOT NULL AS INTEGER) END AS is_covered
FROM chosen
LEFT JOIN (SELECT host_key, MAX(origin) AS origin, MAX(web_application) AS web_application FROM usage GROUP BY ALL) AS h USING (host_key)
LEFT JOIN usage AS u USING (host_key, day);

-- The site collections and webs that usage logs or an inventory name. prefix is the path, with a space for each plus.
CREATE VIEW internal.known_webs AS
WITH logged AS MATERIALIZED (
  SELECT w.* EXCLUDE (file_id), l.web_application, internal.path_key(site_text) AS site_key, internal.path_key(web_text) AS web_key
  FROM (
    SELECT site_guid, site_text, web_guid, web_text, file_id, MAX(hit_time) AS last_hit
    FROM internal.usage_hits WHERE EXISTS (FROM IisLog) GROUP BY ALL
  ) AS w
  LEFT JOIN internal.logs AS l USING (file_id)
)
SELECT internal.host_of(site_key) AS host_key, web_application, site_guid, site_text, web_guid, web_text,
  replace(substring(site_key, length(internal.origin_of(site_key)) + 1) || CASE WHEN web_key = '' THEN '' ELSE '/' || web_key END, '+', ' ') AS prefix,
  MIN(doubt) AS doubt, MAX(last_hit) AS last_hit
FROM (
  SELECT 0 AS doubt, site_key, web_key, web_application, site_guid, site_text, web_guid, web_text, last_hit FROM logged
  UNION ALL
  SELECT 1, site_key, '', web_application, site_guid, site_text, '00000000-0000-0000-0000-000000000000', '', last_hit FROM logged
  UNION ALL
  SELECT 2, path_key, '', NULL, '00000000-0000-0000-0000-000000000000', replace(path_key, '%', '%25'),
    '00000000-0000-0000-0000-000000000000', '', NULL
  FROM internal.listed_paths WHERE kind = 'site'
)
GROUP BY ALL;

-- The paths with a real plus that usage logs or an inventory name.
CREATE VIEW internal.plus_paths AS
SELECT replace(path_key, '+', ' ') AS spaced_key, MAX(path_key) AS path_key
FROM (
  SELECT substring(url_key, length(internal.origin_of(url_key)) + 1) AS path_key
  FROM (
    SELECT internal.path_key(full_url) AS url_key
    FROM (
      SELECT DISTINCT full_url FROM Hits
      -- With MAX, DuckDB tries the pattern on each different path and not on each hit.
      WHERE document IN (SELECT url FROM UsageLog WHERE EXISTS (FROM IisLog) GROUP BY url HAVING regexp_matches(MAX(url), '\+|%2[bB]'))
    )
  )
  UNION ALL
  SELECT path_key FROM internal.listed_paths WHERE kind = 'plus'
)
GROUP BY ALL;

-- The site collection, web and document of each path on each host. A path on an unknown host also gets a row, with is_own 0,
-- for each host of the usage logs that has a site for it: it may have been for any of those.
CREATE OR REPLACE MACRO internal.iis_places_of(iis_days) AS TABLE
WITH known AS MATERIALIZED (FROM internal.known_webs),
requested AS MATERIALIZED (
  SELECT host_key, host_origin, web_application, is_unknown, path_text,
    -- IIS has decoded the path, so a percent sign in it is one.
    rtrim('/' || internal.path_key(replace(replace(path_text, '%', '%25'), '+', ' ')), '/') AS spaced_key
  FROM (
    SELECT DISTINCT host_key, host_origin, web_application, is_unknown, path_text
    FROM (SELECT DISTINCT file_id, host_text, path_text FROM internal.iis_requests)
    JOIN (SELECT DISTINCT file_id, host_text, host_key, host_origin, web_application, is_unknown FROM query_table(iis_days)) USING (file_id, host_text)
  )
),
wanted AS MATERIALIZED (
  SELECT *, host_key AS target, 1 AS is_own FROM requested
  UNION ALL
  SELECT r.*, k.host_key, 0 FROM requested AS r, (SELECT DISTINCT host_key FROM known) AS k WHERE r.is_unknown = 1
),
cuts AS MATERIALIZED (
  SELECT spaced_key, p.prefix, p.rest FROM (SELECT DISTINCT spaced_key FROM requested) AS r CROSS JOIN internal.prefixes(r.spaced_key) AS p
),
-- The longest known web. Of equal ones, that of the same host, and then the one that had the path last.
in_known AS (
  SELECT w.host_key, w.path_text, w.target, k.* EXCLUDE (host_key)
  FROM wanted AS w
  JOIN cuts AS c USING (spaced_key)
  JOIN known AS k ON k.prefix = c.prefix
  WHERE k.host_key = w.target OR k.web_application = w.web_application
  QUALIFY ROW_NUMBER() OVER (
    PARTITION BY w.host_key, w.path_text, w.target
    ORDER BY length(k.prefix) DESC, k.doubt, k.host_key <> w.target, k.last_hit DESC, k.site_text, k.web_text, k.site_guid, k.web_guid
  ) = 1
),
-- The folder below a managed path. A request that has lost its site's path is given a site of its own, such as /_layouts.
in_managed AS (
  SELECT spaced_key, arg_max(prefix, length(prefix)) AS prefix, MAX(root_length) AS root_length
  FROM (
    SELECT c.spaced_key, c.prefix, length(m.path_key) + 1 AS root_length
    FROM cuts AS c
    JOIN internal.listed_paths AS m ON m.kind = 'managed' AND '/' || m.path_key = regexp_extract(c.prefix, '^(.*)/[^/_][^/]*$', 1)
    WHERE c.rest <> '' OR NOT regexp_matches(c.prefix, '\.[^/]*$')
    UNION ALL
    SELECT spaced_key, prefix, 1 FROM cuts WHERE prefix IN ('/_layouts', '/_vti_bin')
  )
  GROUP BY ALL
),
placed AS (
  SELECT w.host_key, w.path_text, w.is_own, COALESCE(x.path_key, w.spaced_key) AS path_key,
    k.prefix IS NOT NULL AND length(k.prefix) >= COALESCE(m.root_length, 0) AS is_known,
    length(CASE WHEN is_known THEN k.prefix ELSE COALESCE(m.prefix, '') END) AS web_length,
    CASE WHEN is_known AND k.doubt < 2 THEN k.web_application ELSE w.web_application END AS application,
    w.host_origin, k.site_guid, k.site_text, k.web_guid, k.web_text
  FROM wanted AS w
  LEFT JOIN in_known AS k USING (host_key, path_text, target)
  LEFT JOIN in_managed AS m ON m.spaced_key = w.spaced_key
  LEFT JOIN internal.plus_paths AS x ON x.spaced_key = w.spaced_key
)
SELECT host_key, path_text, is_own, application AS web_application,
  CASE WHEN is_known THEN site_guid ELSE '00000000-0000-0000-0000-000000000000' END AS site_guid,
  CASE WHEN is_known THEN site_text ELSE host_origin || replace(left(path_key, web_length), '%', '%25') END AS site_text,
  CASE WHEN is_known THEN web_guid ELSE '00000000-0000-0000-0000-000000000000' END AS web_guid,
  CASE WHEN is_known THEN web_text ELSE '' END AS web_text,
  substring(path_key, web_length + 2) AS document_key,
  -- In its own letter case, where that is the only difference.
  replace(CASE WHEN lower(replace(path_text, '+', ' ')) = path_key THEN substring(replace(path_text, '+', ' '), web_length + 2)
    ELSE document_key END, '%', '%25') AS document_text,
  CAST(starts_with(path_key, '/_vti_bin/') AS INTEGER) AS is_service
FROM placed
WHERE is_own = 1 OR is_known;

-- Each request at its place. One that a usage log covers is not counted, but is still use. is_sure is 0 where that use is
-- only of what may have been meant, and so shows nothing to exist.
CREATE OR REPLACE MACRO internal.iis_hits_of(iis_days, iis_places) AS TABLE
SELECT hit_time, nullif(site_guid, '00000000-0000-0000-0000-000000000000') AS site_id, site_text AS site_url, web_text AS web,
  document_text AS document,
  concat_ws('/', rtrim(site_text, '/'), nullif(trim(web_text, '/'), ''), nullif(document_text, '')) AS full_url,
  COALESCE(user_name, '') AS user_name, COALESCE(referrer, '') AS referrer, COALESCE(query_string, '') AS query_string,
  agent_text AS user_agent, '' AS command, nullif(web_guid, '00000000-0000-0000-0000-000000000000') AS web_id, status, bytes,
  server, r.file_id, file_offset, site_guid, web_guid, site_text, web_text, document_text, user_text, agent_text, referrer_text,
  '' AS search_text, CASE WHEN status = 206 THEN 1 ELSE 0 END AS is_range, 'iis' AS source, client_ip,
  greatest(r.is_service, p.is_service) AS is_service, p.web_application AS iis_application,
  p.document_key, 1 - is_covered AS is_counted, 1 - is_unknown * is_covered AS is_sure
FROM internal.iis_requests AS r
JOIN query_table(iis_days) AS d ON d.file_id = r.file_id AND d.host_text = r.host_text AND d.day = CAST(r.hit_time AS DATE)
JOIN query_table(iis_places) AS p ON p.host_key = d.host_key AND p.path_text = r.path_text
WHERE p.is_own = 1 OR d.is_covered = 1;

CREATE VIEW internal.iis_hits AS
WITH days AS MATERIALIZED (FROM internal.iis_days), places AS MATERIALIZED (FROM internal.iis_places_of('days'))
FROM internal.iis_hits_of('days', 'places');

-- The hits that every figure is made of.
CREATE OR REPLACE MACRO internal.logged_hits_of(iis_hits) AS TABLE
FROM internal.usage_hits
UNION ALL
SELECT * EXCLUDE (document_key, is_counted, is_sure) FROM query_table(iis_hits) WHERE is_counted = 1;

CREATE VIEW internal.logged_hits AS
WITH iis AS NOT MATERIALIZED (FROM internal.iis_hits) FROM internal.logged_hits_of('iis');

-- The texts of all hits that need no place. It is much cheaper to read, and also has those of requests that are not counted.
CREATE VIEW internal.logged_texts AS
SELECT user_text, agent_text, referrer_text FROM internal.usage_hits
UNION ALL
SELECT user_text, agent_text, referrer_text FROM internal.iis_requests;

-- People's use of pages and documents that no figure shows: requests that a usage log covers, and methods such as PROPFIND.
-- Those also ask for folders, which must not become pages.
CREATE OR REPLACE MACRO internal.iis_use_of(iis_hits) AS TABLE
SELECT site_guid, site_text, web_guid, web_text, document_key, kind,
  MIN(first_hit) AS first_hit, MAX(last_use) AS last_use, MAX(CASE WHEN is_service = 0 OR kind = 'document' THEN is_sure ELSE 0 END) AS is_sure
FROM (
  SELECT site_guid, site_text, web_guid, web_text, document_key, is_service, is_sure, MIN(hit_time) AS first_hit, MAX(hit_time) AS last_use,
    internal.kind_of(MAX(document_key)) AS kind
  FROM query_table(iis_hits)
  WHERE (is_counted = 0 OR is_service = 1)
    AND agent_text IN (FROM (SELECT DISTINCT agent_text FROM internal.iis_requests) AS a WHERE internal.is_automated_agent(a.agent_text) = 0)
    AND user_text IN (
      FROM (SELECT DISTINCT user_text FROM internal.iis_requests) AS u WHERE internal.is_automated_user(internal.person_key(u.user_text)) = 0
    )
  GROUP BY site_guid, site_text, web_guid, web_text, document_key, is_service, is_sure
)
WHERE kind IN ('page', 'document')
GROUP BY site_guid, site_text, web_guid, web_text, document_key, kind;

CREATE VIEW internal.iis_use AS
WITH iis AS NOT MATERIALIZED (FROM internal.iis_hits) FROM internal.iis_use_of('iis');
