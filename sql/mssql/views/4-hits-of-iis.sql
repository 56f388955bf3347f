-- IIS requests as hits, and one history over both sources. docs/reference/iis.md states the rules. Nothing is stored, so logs and
-- inventories that are loaded later count too. The two functions read no usage log while IisLog is empty.

-- The path in the SourceUrl of a query string, or NULL.
CREATE FUNCTION internal.source_path(@query nvarchar(max)) RETURNS nvarchar(max) AS
BEGIN
  DECLARE @at int = CHARINDEX(N'&sourceurl=', (N'&' + LOWER(@query)) COLLATE Latin1_General_BIN2);
  IF @at = 0 RETURN NULL;
  DECLARE @url nvarchar(max) = SUBSTRING(@query COLLATE Latin1_General_BIN2, @at + 10, 1000000) + N'&';
  SET @url = internal.url_key(LEFT(@url COLLATE Latin1_General_BIN2, CHARINDEX(N'&', @url COLLATE Latin1_General_BIN2) - 1));
  IF LEFT(@url, 7) = N'http://' OR LEFT(@url, 8) = N'https://'
    SET @url = SUBSTRING(@url COLLATE Latin1_General_BIN2, LEN(internal.origin_of(@url) COLLATE Latin1_General_BIN2) + 1, 1000000);
  RETURN CASE WHEN LEFT(@url COLLATE Latin1_General_BIN2, 1) = N'/' THEN @url END;
END;
GO

-- The requests that a usage log would hold, with the columns of internal.usage_hits that need no other log.
-- IIS writes a space as a plus. A crawler's "+http" is kept, since a pattern looks for it.
-- "Download a Copy" asks for download.aspx, and is a request for the document in its SourceUrl.
CREATE VIEW internal.iis_requests AS
SELECT [time] AS hit_time, [user] AS user_name, referrer, query AS query_string, status, bytes_sent AS bytes,
  file_id, file_offset, client_ip, port,
  CAST(COALESCE(host, N'') AS nvarchar(400)) COLLATE Latin1_General_BIN2 AS host_text,
  CAST(COALESCE(
    CASE WHEN query IS NOT NULL AND (LOWER(RIGHT(path, 23)) = N'/_layouts/download.aspx' OR LOWER(RIGHT(path, 26)) = N'/_layouts/15/download.aspx')
      THEN internal.source_path(query) END COLLATE Latin1_General_BIN2,
    path COLLATE Latin1_General_BIN2, N'') AS nvarchar(4000)) AS path_text,
  CAST(REPLACE(COALESCE([user], N'') COLLATE Latin1_General_BIN2, N'+', N' ') AS nvarchar(4000)) AS user_text,
  REPLACE(REPLACE(REPLACE(COALESCE(user_agent, N'') COLLATE Latin1_General_BIN2, N'+', N' '), N'  http', N' +http'), N'( http', N'(+http') AS agent_text,
  CAST(LEFT(COALESCE(referrer, N'') COLLATE Latin1_General_BIN2, CHARINDEX(N'?', COALESCE(referrer, N'') COLLATE Latin1_General_BIN2 + N'?') - 1) AS nvarchar(max)) AS referrer_text,
  CASE WHEN method COLLATE Latin1_General_BIN2 NOT IN (N'GET', N'POST') THEN 1 ELSE 0 END AS is_service
FROM dbo.IisLog
WHERE COALESCE(status, 200) BETWEEN 200 AND 299 OR status = 304;
GO

-- For the functions of this script and the next. On Babelfish a function reads with its caller's rights, and a reader has
-- none on the tables of internal.
CREATE VIEW internal.log_applications AS
SELECT file_id, web_application, server, host FROM internal.logs;
GO

-- What people have said of paths: the URLs of site collections, the paths with a real plus, and the managed paths.
CREATE VIEW internal.listed_paths AS
SELECT N'managed' AS kind, CAST(path AS nvarchar(4000)) COLLATE Latin1_General_BIN2 AS path_key FROM internal.managed_paths
UNION ALL
SELECT N'site', CAST(url_key AS nvarchar(4000)) COLLATE Latin1_General_BIN2 FROM internal.inventory_sites WHERE host_key <> N''
UNION ALL
SELECT N'plus', CAST(folder_key + N'/' + name_key AS nvarchar(4000)) COLLATE Latin1_General_BIN2
FROM internal.inventory_documents WHERE folder_key + name_key LIKE N'%+%';
GO

CREATE FUNCTION internal.find_iis_days() RETURNS @days TABLE (
  file_id int, host_text nvarchar(400) COLLATE Latin1_General_BIN2, day date, hits bigint, server nvarchar(400) COLLATE Latin1_General_BIN2,
  host_key nvarchar(400) COLLATE Latin1_General_BIN2, is_unknown int, is_secure int,
  host_origin nvarchar(500) COLLATE Latin1_General_BIN2, web_application nvarchar(400) COLLATE Latin1_General_BIN2, is_matched int, is_usage_day int, is_covered int
) AS
BEGIN
  DECLARE @usage TABLE (host_key nvarchar(400) COLLATE Latin1_General_BIN2, day date, origin nvarchar(500) COLLATE Latin1_General_BIN2, web_application nvarchar(400) COLLATE Latin1_General_BIN2);
  -- Babelfish fails a function that declares tables and never writes a row.
  INSERT INTO @usage (day) VALUES (NULL);
  DELETE FROM @usage;
  IF NOT EXISTS (SELECT 1 FROM internal.iis_requests) RETURN;

  DECLARE @sites TABLE (site_text nvarchar(4000) COLLATE Latin1_General_BIN2, day date, web_application nvarchar(400) COLLATE Latin1_General_BIN2);
  INSERT INTO @sites
  SELECT site_text, CAST(hit_time AS date), MAX(l.web_application)
  FROM internal.usage_hits AS h LEFT JOIN internal.log_applications AS l ON l.file_id = h.file_id
  GROUP BY site_text, CAST(hit_time AS date);

  DECLARE @origins TABLE (site_text nvarchar(4000) COLLATE Latin1_General_BIN2, host_key nvarchar(400) COLLATE Latin1_General_BIN2, origin nvarchar(500) COLLATE Latin1_General_BIN2);
  INSERT INTO @origins
  SELECT site_text, LEFT(internal.host_of(internal.path_key(site_text)), 400), LEFT(internal.origin_of(internal.path_key(site_text)), 400)
  FROM @sites GROUP BY site_text;

  INSERT INTO @usage
  SELECT o.host_key, s.day, MAX(o.origin), MAX(s.web_application)
  FROM @sites AS s JOIN @origins AS o ON o.site_text = s.site_text
  GROUP BY o.host_key, s.day
  OPTION (RECOMPILE);

  DECLARE @listed TABLE (host_key nvarchar(400) COLLATE Latin1_General_BIN2);
  INSERT INTO @listed SELECT DISTINCT LEFT(internal.host_of(path_key), 400) FROM internal.listed_paths WHERE kind = N'site';

  INSERT INTO @days (file_id, host_text, day, hits, server, is_secure, is_unknown, host_key)
  SELECT file_id, host_text, day, hits, server, is_secure, CASE WHEN COALESCE(logged_host, given_host) IS NULL THEN 1 ELSE 0 END,
    CASE WHEN logged_host NOT IN (SELECT host_key FROM @usage) AND given_host IN (SELECT host_key FROM @usage) THEN given_host
      WHEN logged_host NOT IN (SELECT host_key FROM @usage UNION SELECT host_key FROM @listed)
        AND given_host IN (SELECT host_key FROM @listed) THEN given_host
      ELSE COALESCE(logged_host, given_host, folder, N'iis') END
  FROM (
    SELECT r.*, l.server, l.web_application COLLATE Latin1_General_BIN2 AS folder, l.host COLLATE Latin1_General_BIN2 AS given_host,
      NULLIF(internal.host_of(CASE WHEN host_text LIKE N'%:443' THEN N'https://' ELSE N'http://' END + internal.folded(host_text)), N'')
        COLLATE Latin1_General_BIN2 AS logged_host
    FROM (
      SELECT file_id, host_text, CAST(hit_time AS date) AS day, COUNT_BIG(*) AS hits,
        CASE WHEN MIN(port) = 443 AND MAX(port) = 443 THEN 1 WHEN MIN(port) IS NOT NULL THEN 0 END AS is_secure
      FROM internal.iis_requests
      GROUP BY file_id, host_text, CAST(hit_time AS date)
    ) AS r
    JOIN internal.log_applications AS l ON l.file_id = r.file_id
  ) AS named
  OPTION (RECOMPILE);

  UPDATE d SET host_origin = h.host_origin, web_application = LEFT(COALESCE(h.web_application, h.host_origin), 400), is_matched = h.is_matched,
    is_usage_day = CASE WHEN d.day IN (SELECT day FROM @usage) THEN 1 ELSE 0 END,
    is_covered = CASE WHEN EXISTS (SELECT 1 FROM @usage AS u WHERE u.day = d.day AND (d.is_unknown = 1 OR u.host_key = d.host_key)) THEN 1 ELSE 0 END
  FROM @days AS d
  JOIN (
    SELECT i.host_key, u.web_application, CASE WHEN u.origin IS NULL THEN 0 ELSE 1 END AS is_matched,
      COALESCE(u.origin, CASE i.is_secure WHEN 1 THEN N'https://' ELSE N'http://' END + i.host_key) AS host_origin
    FROM (SELECT host_key, MIN(is_secure) AS is_secure FROM @days GROUP BY host_key) AS i
    LEFT JOIN (
      SELECT host_key, MAX(origin) AS origin, MAX(web_application) AS web_application FROM @usage GROUP BY host_key
    ) AS u ON u.host_key = i.host_key
  ) AS h ON h.host_key = d.host_key
  OPTION (RECOMPILE);
  RETURN;
END;
GO

-- The requests of each log, host and day: which host they are for, and whether a usage log covers them.
-- is_matched: some usage log has that host. is_usage_day: some usage log has hits on that day.
CREATE VIEW internal.iis_days AS
SELECT file_id, host_text, day, hits, server, host_key, is_unknown, host_origin, web_application, is_matched, is_usage_day, is_covered
FROM internal.find_iis_days();
GO

-- The site collection, web and document of each path on each host. A path on an unknown host also gets a row, with is_own 0,
-- for each host of the usage logs that has a site for it: it may have been for any of those.
-- LEN overlooks trailing spaces, hence the added dots.
CREATE FUNCTION internal.place_iis_paths() RETURNS @places TABLE (
  row_no int, host_key nvarchar(400) COLLATE Latin1_General_BIN2, path_text nvarchar(4000) COLLATE Latin1_General_BIN2, is_own int, target nvarchar(400) COLLATE Latin1_General_BIN2,
  host_origin nvarchar(500) COLLATE Latin1_General_BIN2, web_application nvarchar(400) COLLATE Latin1_General_BIN2, is_unknown int,
  spaced_key nvarchar(4000) COLLATE Latin1_General_BIN2, path_key nvarchar(4000) COLLATE Latin1_General_BIN2, web_length int, is_known int,
  site_guid uniqueidentifier, site_text nvarchar(4000) COLLATE Latin1_General_BIN2, web_guid uniqueidentifier, web_text nvarchar(4000) COLLATE Latin1_General_BIN2,
  document_key nvarchar(4000) COLLATE Latin1_General_BIN2, document_text nvarchar(max) COLLATE Latin1_General_BIN2
) AS
BEGIN
  DECLARE @none uniqueidentifier = '00000000-0000-0000-0000-000000000000';
  -- The site collections and webs that usage logs or an inventory name. prefix is the path, with a space for each plus.
  DECLARE @known TABLE (
    doubt int, site_key nvarchar(4000) COLLATE Latin1_General_BIN2, web_key nvarchar(4000) COLLATE Latin1_General_BIN2, web_application nvarchar(400) COLLATE Latin1_General_BIN2,
    site_guid uniqueidentifier, site_text nvarchar(4000) COLLATE Latin1_General_BIN2, web_guid uniqueidentifier, web_text nvarchar(4000) COLLATE Latin1_General_BIN2,
    last_hit datetime2(0), host_key nvarchar(4000) COLLATE Latin1_General_BIN2, prefix nvarchar(4000) COLLATE Latin1_General_BIN2
  );
  -- Babelfish fails a function that declares tables and never writes a row.
  INSERT INTO @known (doubt) VALUES (0);
  DELETE FROM @known;
  IF NOT EXISTS (SELECT 1 FROM internal.iis_requests) RETURN;

  INSERT INTO @known (doubt, site_key, web_key, web_application, site_guid, site_text, web_guid, web_text, last_hit)
  SELECT 0, internal.path_key(site_text), internal.path_key(web_text), l.web_application, site_guid, site_text, web_guid, web_text, MAX(hit_time)
  FROM internal.usage_hits AS h LEFT JOIN internal.log_applications AS l ON l.file_id = h.file_id
  GROUP BY l.web_application, site_guid, site_text, web_guid, web_text;
  INSERT INTO @known (doubt, site_key, web_key, web_application, site_guid, site_text, web_guid, web_text, last_hit)
  SELECT 1, site_key, N'', web_application, site_guid, site_text, @none, N'', MAX(last_hit)
  FROM @known GROUP BY site_key, web_application, site_guid, site_text;
  INSERT INTO @known (doubt, site_key, web_key, site_guid, site_text, web_guid, web_text)
  SELECT 2, path_key, N'', @none, REPLACE(path_key, N'%', N'%25'), @none, N'' FROM internal.listed_paths WHERE kind = N'site';
  UPDATE @known SET host_key = internal.host_of(site_key),
    prefix = REPLACE(SUBSTRING(site_key, LEN(internal.origin_of(site_key) + N'.'), 4000)
      + CASE WHEN web_key = N'' THEN N'' ELSE N'/' + web_key END, N'+', N' ');

  -- IIS has decoded the path, so a percent sign in it is one.
  INSERT INTO @places (row_no, host_key, path_text, is_own, target, host_origin, web_application, is_unknown, spaced_key)
  SELECT ROW_NUMBER() OVER (ORDER BY host_key), host_key, path_text, 1, host_key, host_origin, web_application, is_unknown,
    LEFT(N'/' + internal.path_key(REPLACE(REPLACE(path_text, N'%', N'%25'), N'+', N' ')), 4000)
  FROM (SELECT DISTINCT file_id, host_text, path_text FROM internal.iis_requests) AS r
  JOIN (SELECT DISTINCT file_id, host_text, host_key, host_origin, web_application, is_unknown FROM internal.iis_days) AS d
    ON d.file_id = r.file_id AND d.host_text = r.host_text
  GROUP BY host_key, path_text, host_origin, web_application, is_unknown;
  UPDATE @places SET spaced_key = N'' WHERE spaced_key = N'/';
  INSERT INTO @places (row_no, host_key, path_text, is_own, target, host_origin, web_application, spaced_key)
  SELECT -ROW_NUMBER() OVER (ORDER BY p.row_no), p.host_key, p.path_text, 0, LEFT(k.host_key, 400), p.host_origin, p.web_application, p.spaced_key
  FROM @places AS p CROSS JOIN (SELECT DISTINCT host_key FROM @known) AS k
  WHERE p.is_unknown = 1
  OPTION (RECOMPILE);
  UPDATE @places SET path_key = spaced_key, web_length = 0, is_known = 0;

  DECLARE @cuts TABLE (row_no int, prefix nvarchar(4000) COLLATE Latin1_General_BIN2, rest nvarchar(4000) COLLATE Latin1_General_BIN2, parent nvarchar(4000) COLLATE Latin1_General_BIN2, name nvarchar(4000) COLLATE Latin1_General_BIN2);
  INSERT INTO @cuts (row_no, prefix, rest)
  SELECT r.row_no, p.prefix, p.rest FROM @places AS r CROSS APPLY internal.prefixes(r.spaced_key) AS p;
  UPDATE @cuts SET name = RIGHT(prefix, CHARINDEX(N'/', REVERSE(prefix)));
  UPDATE @cuts SET parent = LEFT(prefix, LEN(prefix + N'.') - LEN(name + N'.'));

  -- The folder below a managed path. A request that has lost its site's path is given a site of its own, such as /_layouts.
  DECLARE @managed TABLE (row_no int, web_length int, root_length int);
  INSERT INTO @managed
  SELECT row_no, MAX(LEN(prefix + N'.') - 1), MAX(CASE WHEN parent = N'' THEN 1 ELSE LEN(parent + N'.') - 1 END)
  FROM @cuts
  WHERE prefix IN (N'/_layouts', N'/_vti_bin') OR (
    parent IN (SELECT N'/' + path_key FROM internal.listed_paths WHERE kind = N'managed')
    AND name <> N'/' AND LEFT(name, 2) <> N'/_' AND (rest <> N'' OR CHARINDEX(N'.', name) = 0)
  )
  GROUP BY row_no
  OPTION (RECOMPILE);
  UPDATE p SET web_length = m.web_length FROM @places AS p JOIN @managed AS m ON m.row_no = p.row_no OPTION (RECOMPILE);

  -- The longest known web. Of equal ones, that of the same host, and then the one that had the path last.
  UPDATE p SET is_known = 1, web_length = k.web_length, site_guid = k.site_guid, site_text = k.site_text, web_guid = k.web_guid,
    web_text = k.web_text, web_application = CASE WHEN k.doubt < 2 THEN k.web_application ELSE p.web_application END
  FROM @places AS p
  JOIN (
    SELECT w.row_no, LEN(n.prefix + N'.') - 1 AS web_length, n.doubt, n.web_application, n.site_guid, n.site_text, n.web_guid, n.web_text,
      ROW_NUMBER() OVER (
        PARTITION BY w.row_no
        ORDER BY LEN(n.prefix + N'.') DESC, n.doubt, CASE WHEN n.host_key = w.target THEN 0 ELSE 1 END, n.last_hit DESC, n.site_text, n.web_text
      ) AS place
    FROM @places AS w
    JOIN @cuts AS c ON c.row_no = w.row_no
    JOIN @known AS n ON n.prefix = c.prefix
    LEFT JOIN @managed AS m ON m.row_no = w.row_no
    WHERE (n.host_key = w.target OR n.web_application = w.web_application) AND LEN(n.prefix + N'.') > COALESCE(m.root_length, 0)
  ) AS k ON k.row_no = p.row_no AND k.place = 1
  OPTION (RECOMPILE);
  DELETE FROM @places WHERE is_own = 0 AND is_known = 0;

  -- The paths with a real plus that usage logs or an inventory name.
  DECLARE @plus TABLE (path_key nvarchar(4000) COLLATE Latin1_General_BIN2);
  INSERT INTO @plus
  SELECT LEFT(internal.path_key(full_url), 4000) FROM internal.usage_hits
  WHERE document_text LIKE N'%+%' OR document_text LIKE N'%[%]2[bB]%'
  GROUP BY full_url;
  UPDATE @plus SET path_key = SUBSTRING(path_key, LEN(internal.origin_of(path_key) + N'.'), 4000);
  INSERT INTO @plus SELECT path_key FROM internal.listed_paths WHERE kind = N'plus';
  UPDATE p SET path_key = x.path_key
  FROM @places AS p
  JOIN (
    SELECT REPLACE(path_key, N'+', N' ') AS spaced_key, MAX(path_key) AS path_key FROM @plus GROUP BY REPLACE(path_key, N'+', N' ')
  ) AS x ON x.spaced_key = p.spaced_key
  OPTION (RECOMPILE);

  UPDATE @places SET site_guid = @none, web_guid = @none, web_text = N'',
    site_text = LEFT(host_origin + REPLACE(LEFT(path_key, web_length), N'%', N'%25'), 4000)
  WHERE is_known = 0;
  -- A document is in its own letter case, where that is the only difference.
  UPDATE @places SET document_key = SUBSTRING(path_key, web_length + 2, 4000),
    document_text = REPLACE(SUBSTRING(
      CASE WHEN internal.folded(REPLACE(path_text, N'+', N' ')) COLLATE Latin1_General_BIN2 = path_key THEN REPLACE(path_text, N'+', N' ') ELSE path_key END,
      web_length + 2, 4000), N'%', N'%25');
  RETURN;
END;
GO

-- Each request at its place. One that a usage log covers is not counted, but is still use. is_sure is 0 where that use is
-- only of what may have been meant, and so shows nothing to exist.
CREATE VIEW internal.iis_hits AS
SELECT hit_time, NULLIF(site_guid, CAST('00000000-0000-0000-0000-000000000000' AS uniqueidentifier)) AS site_id,
  site_text AS site_url, web_text AS web, document_text AS document,
  CAST(site_text AS nvarchar(max)) + CASE WHEN web_text = N'' THEN N'' ELSE N'/' + web_text END
    + CASE WHEN document_text = N'' THEN N'' ELSE N'/' + document_text END AS full_url,
  COALESCE(user_name, N'') AS user_name, COALESCE(referrer, N'') AS referrer, COALESCE(query_string, N'') AS query_string,
  agent_text AS user_agent, CAST(N'' AS nvarchar(max)) AS command,
  NULLIF(web_guid, CAST('00000000-0000-0000-0000-000000000000' AS uniqueidentifier)) AS web_id, status, bytes,
  server, r.file_id, file_offset, site_guid, web_guid, site_text, web_text, document_text, user_text, agent_text, referrer_text,
  CAST(N'' AS nvarchar(max)) COLLATE Latin1_General_BIN2 AS search_text, CASE WHEN status = 206 THEN 1 ELSE 0 END AS is_range,
  CAST('iis' AS varchar(8)) AS source, client_ip,
  CASE WHEN LEFT(p.path_key, 10) = N'/_vti_bin/' THEN 1 ELSE r.is_service END AS is_service, p.web_application AS iis_application,
  p.document_key, 1 - is_covered AS is_counted, 1 - d.is_unknown * is_covered AS is_sure
FROM internal.iis_requests AS r
JOIN internal.iis_days AS d ON d.file_id = r.file_id AND d.host_text = r.host_text AND d.day = CAST(r.hit_time AS date)
JOIN internal.place_iis_paths() AS p ON p.host_key = d.host_key AND p.path_text = r.path_text
WHERE p.is_own = 1 OR d.is_covered = 1;
GO

-- The hits that every figure is made of.
CREATE VIEW internal.logged_hits AS
SELECT hit_time, site_id,
  CAST(site_url AS nvarchar(max)) COLLATE DATABASE_DEFAULT AS site_url, CAST(web AS nvarchar(max)) COLLATE DATABASE_DEFAULT AS web,
  CAST(document AS nvarchar(max)) COLLATE DATABASE_DEFAULT AS document, CAST(full_url AS nvarchar(max)) COLLATE DATABASE_DEFAULT AS full_url,
  CAST(user_name AS nvarchar(max)) COLLATE DATABASE_DEFAULT AS user_name, CAST(referrer AS nvarchar(max)) COLLATE DATABASE_DEFAULT AS referrer,
  CAST(query_string AS nvarchar(max)) COLLATE DATABASE_DEFAULT AS query_string,
  CAST(user_agent AS nvarchar(max)) COLLATE DATABASE_DEFAULT AS user_agent, CAST(command AS nvarchar(max)) COLLATE DATABASE_DEFAULT AS command,
  web_id, status, bytes, CAST(server AS nvarchar(400)) COLLATE DATABASE_DEFAULT AS server, file_id, file_offset,
  site_guid, web_guid, site_text, web_text, document_text, user_text, agent_text, referrer_text, search_text, is_range,
  source, client_ip, is_service, iis_application
FROM internal.usage_hits
UNION ALL
SELECT hit_time, site_id,
  CAST(site_url AS nvarchar(max)) COLLATE DATABASE_DEFAULT AS site_url, CAST(web AS nvarchar(max)) COLLATE DATABASE_DEFAULT AS web,
  CAST(document AS nvarchar(max)) COLLATE DATABASE_DEFAULT AS document, CAST(full_url AS nvarchar(max)) COLLATE DATABASE_DEFAULT AS full_url,
  CAST(user_name AS nvarchar(max)) COLLATE DATABASE_DEFAULT AS user_name, CAST(referrer AS nvarchar(max)) COLLATE DATABASE_DEFAULT AS referrer,
  CAST(query_string AS nvarchar(max)) COLLATE DATABASE_DEFAULT AS query_string,
  CAST(user_agent AS nvarchar(max)) COLLATE DATABASE_DEFAULT AS user_agent, CAST(command AS nvarchar(max)) COLLATE DATABASE_DEFAULT AS command,
  web_id, status, bytes, CAST(server AS nvarchar(400)) COLLATE DATABASE_DEFAULT AS server, file_id, file_offset,
  site_guid, web_guid, site_text, web_text, document_text, user_text, agent_text, referrer_text, search_text, is_range,
  source, client_ip, is_service, iis_application
FROM internal.iis_hits
WHERE is_counted = 1;
GO

-- The texts of all hits that need no place. It is much cheaper to read, and also has those of requests that are not counted.
CREATE VIEW internal.logged_texts AS
SELECT user_text, agent_text, referrer_text FROM internal.usage_hits
UNION ALL
SELECT user_text, agent_text, referrer_text FROM internal.iis_requests;
GO

-- People's use of pages and documents that no figure shows: requests that a usage log covers, and methods such as PROPFIND.
-- Those also ask for folders, which must not become pages.
CREATE VIEW internal.iis_use AS
SELECT site_guid, site_text, web_guid, web_text, document_key, kind, first_hit, last_use,
  CASE kind WHEN 'document' THEN is_sure ELSE is_surely_viewed END AS is_sure
FROM (
  SELECT site_guid, site_text, web_guid, web_text, document_key, internal.kind_of(document_key) AS kind,
    MIN(hit_time) AS first_hit, MAX(hit_time) AS last_use, MAX(is_sure) AS is_sure, MAX(is_sure * (1 - is_service)) AS is_surely_viewed
  FROM internal.iis_hits AS h
  JOIN (
    SELECT agent_text, internal.is_automated_agent(agent_text) AS is_automated FROM internal.iis_requests GROUP BY agent_text
  ) AS a ON a.agent_text = h.agent_text
  JOIN (
    SELECT user_text, internal.is_automated_user(internal.person_key(user_text)) AS is_automated FROM internal.iis_requests GROUP BY user_text
  ) AS u ON u.user_text = h.user_text
  WHERE (is_counted = 0 OR is_service = 1) AND a.is_automated + u.is_automated = 0
  GROUP BY site_guid, site_text, web_guid, web_text, document_key
) AS used
WHERE kind IN ('page', 'document');
GO
