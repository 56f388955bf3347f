-- Which logged names stand for the same site collection or web. Nothing is stored: it is worked out from a grouping of
-- the hits whenever it is read, so it is true of whatever hits there are. docs/reference/definitions.md states the rules.

-- The rows of internal.logged_webs. It is a function so that UsageLog is read once, however many steps follow.
CREATE FUNCTION internal.identify_webs() RETURNS @webs TABLE (
  row_no int NOT NULL PRIMARY KEY,
  site_guid uniqueidentifier, site_text nvarchar(4000) COLLATE Latin1_General_BIN2,
  web_guid uniqueidentifier, web_text nvarchar(4000) COLLATE Latin1_General_BIN2,
  web_application nvarchar(400) COLLATE Latin1_General_BIN2,
  logged_site nvarchar(4000) COLLATE Latin1_General_BIN2, logged_web nvarchar(4000) COLLATE Latin1_General_BIN2,
  origin nvarchar(4000) COLLATE Latin1_General_BIN2,
  site_key nvarchar(4000) COLLATE Latin1_General_BIN2, web_key nvarchar(4000) COLLATE Latin1_General_BIN2,
  first_hit datetime2(0), last_hit datetime2(0), last_use datetime2(0), automated_hits bigint, human_hits bigint
) AS
BEGIN
  DECLARE @grouped TABLE (
    site_guid uniqueidentifier, site_text nvarchar(4000) COLLATE Latin1_General_BIN2,
    web_guid uniqueidentifier, web_text nvarchar(4000) COLLATE Latin1_General_BIN2,
    web_application nvarchar(400) COLLATE Latin1_General_BIN2,
    user_text nvarchar(4000) COLLATE Latin1_General_BIN2, agent_text nvarchar(max) COLLATE Latin1_General_BIN2,
    first_hit datetime2(0), last_hit datetime2(0), hits bigint, is_sure int
  );
  INSERT INTO @grouped
  SELECT site_guid, site_text, web_guid, web_text, l.web_application, user_text, agent_text, MIN(hit_time), MAX(hit_time), COUNT_BIG(*), 1
  FROM internal.usage_hits AS h
  LEFT JOIN internal.log_applications AS l ON l.file_id = h.file_id
  GROUP BY site_guid, site_text, web_guid, web_text, l.web_application, user_text, agent_text;
  IF EXISTS (SELECT 1 FROM internal.iis_requests)
    INSERT INTO @grouped
    SELECT site_guid, site_text, web_guid, web_text, iis_application, user_text, agent_text, MIN(hit_time), MAX(hit_time),
      SUM(CAST(is_counted AS bigint)), is_sure
    FROM internal.iis_hits
    GROUP BY site_guid, site_text, web_guid, web_text, iis_application, user_text, agent_text, is_sure;

  -- Without RECOMPILE, the server plans for table variables of one row.
  DECLARE @automated TABLE (is_agent int, logged_text nvarchar(max) COLLATE Latin1_General_BIN2, is_automated int);
  INSERT INTO @automated
  SELECT 1, agent_text, internal.is_automated_agent(agent_text) FROM @grouped GROUP BY agent_text
  UNION ALL
  SELECT 0, user_text, internal.is_automated_user(internal.person_key(user_text)) FROM @grouped GROUP BY user_text
  OPTION (RECOMPILE);

  INSERT INTO @webs (row_no, site_guid, site_text, web_guid, web_text, web_application, logged_site, logged_web, origin,
    site_key, first_hit, last_hit, last_use, automated_hits, human_hits)
  SELECT ROW_NUMBER() OVER (ORDER BY site_guid), site_guid, site_text, web_guid, web_text, web_application,
    internal.path_key(site_text), internal.path_key(web_text), internal.origin_of(internal.path_key(site_text)), N'',
    MIN(CASE is_sure WHEN 1 THEN first_hit END), MAX(last_hit), MAX(CASE WHEN a.is_automated + u.is_automated = 0 THEN last_hit END),
    SUM(CASE WHEN a.is_automated + u.is_automated = 0 THEN 0 ELSE hits END),
    SUM(CASE WHEN a.is_automated + u.is_automated = 0 THEN hits ELSE 0 END)
  FROM @grouped AS g
  JOIN @automated AS a ON a.is_agent = 1 AND a.logged_text = g.agent_text
  JOIN @automated AS u ON u.is_agent = 0 AND u.logged_text = g.user_text
  GROUP BY site_guid, site_text, web_guid, web_text, web_application
  HAVING MAX(is_sure) = 1
  OPTION (RECOMPILE);

  -- Level 1 joins the names of site collections, and level 2 those of the webs in each.
  --
  -- The GUIDs that have had a name are put in the order in which they got it. One continues the run of the one before it,
  -- unless that one still had hits, under any name, after the first day of this one. Hits with no GUID start the first run.
  -- Runs that share a GUID are then one thing. For example:
  --   /projects      A on days 1 to 9 | B on days 10 to 19, C from day 20    two runs, since A goes on below
  --   /projects-old  A from day 10                                           one run, which is one thing with A's first
  DECLARE @names TABLE (row_no int NOT NULL PRIMARY KEY, guid_no int, run_no int, thing int);
  -- Babelfish fails a function that declares tables and never writes a row, as this one would with no hits.
  INSERT INTO @names (row_no) VALUES (0);
  DECLARE @level int = 1, @changed int;
  WHILE @level <= 2
  BEGIN
    DELETE FROM @names;
    WITH named AS (
      SELECT row_no, site_key AS scope, first_hit, last_hit,
        CAST(CASE @level WHEN 1 THEN site_guid ELSE web_guid END AS char(36)) COLLATE Latin1_General_BIN2 AS guid_text,
        CASE @level WHEN 1 THEN logged_site ELSE logged_web END AS name
      FROM @webs
    ),
    dated AS (
      SELECT row_no, scope, guid_text, name, CASE WHEN guid_text = '00000000-0000-0000-0000-000000000000' THEN 0 ELSE 1 END AS has_guid,
        MIN(first_hit) OVER (PARTITION BY scope, guid_text, name) AS since,
        CAST(MIN(first_hit) OVER (PARTITION BY scope, guid_text) AS date) AS first_day,
        CAST(MAX(last_hit) OVER (PARTITION BY scope, guid_text) AS date) AS last_day
      FROM named
    ),
    placed AS (
      SELECT row_no, scope, guid_text, name, has_guid, first_day, last_day,
        ROW_NUMBER() OVER (ORDER BY scope, name, has_guid, since, last_day, guid_text) AS place
      FROM dated
    ),
    marked AS (
      SELECT row_no, place, CASE has_guid WHEN 1 THEN DENSE_RANK() OVER (ORDER BY scope, guid_text) ELSE -row_no END AS guid_no,
        CASE WHEN LAG(has_guid) OVER (PARTITION BY scope, name ORDER BY place) = 0
          OR LAG(guid_text) OVER (PARTITION BY scope, name ORDER BY place) = guid_text
          OR LAG(last_day) OVER (PARTITION BY scope, name ORDER BY place) <= first_day THEN 0 ELSE 1 END AS starts_run
      FROM placed
    )
    INSERT INTO @names (row_no, guid_no, run_no, thing)
    SELECT row_no, guid_no, SUM(starts_run) OVER (ORDER BY place ROWS UNBOUNDED PRECEDING), row_no FROM marked
    OPTION (RECOMPILE);

    -- The lowest number spreads through each run and each GUID until nothing changes.
    SET @changed = 1;
    WHILE @changed > 0
    BEGIN
      UPDATE n SET thing = spread.thing
      FROM @names AS n
      JOIN (
        SELECT row_no, MIN(thing) OVER (PARTITION BY guid_no) AS thing
        FROM (SELECT row_no, guid_no, MIN(thing) OVER (PARTITION BY run_no) AS thing FROM @names) AS by_run
      ) AS spread ON spread.row_no = n.row_no AND spread.thing < n.thing
      OPTION (RECOMPILE);
      SET @changed = @@ROWCOUNT;
    END;

    -- A thing is shown under its newest path. Of a site's URLs with that path, it is the one that people used most.
    -- Without ROWS, SQL Server refuses to order a window by more than 900 bytes.
    UPDATE w SET site_key = CASE @level WHEN 1 THEN shown.name ELSE w.site_key END, web_key = shown.name
    FROM @webs AS w
    JOIN (
      SELECT row_no, FIRST_VALUE(name) OVER (
        PARTITION BY thing ORDER BY CASE WHEN path = newest_path THEN 0 ELSE 1 END, human_hits DESC, name
        ROWS UNBOUNDED PRECEDING
      ) AS name
      FROM (
        SELECT row_no, thing, name, path, SUM(human_hits) OVER (PARTITION BY thing, origin) AS human_hits,
          FIRST_VALUE(path) OVER (PARTITION BY thing ORDER BY last_hit DESC, first_hit DESC, path ROWS UNBOUNDED PRECEDING) AS newest_path
        FROM (
          SELECT s.row_no, n.thing, s.origin, s.human_hits, s.first_hit, s.last_hit,
            CASE @level WHEN 1 THEN s.logged_site ELSE s.logged_web END AS name,
            CASE @level WHEN 1 THEN SUBSTRING(s.logged_site, LEN(s.origin + N'.'), 4000) ELSE s.logged_web END AS path
          FROM @webs AS s
          JOIN @names AS n ON n.row_no = s.row_no
        ) AS paths
      ) AS ranked
    ) AS shown ON shown.row_no = w.row_no
    OPTION (RECOMPILE);
    SET @level = @level + 1;
  END;

  UPDATE @webs SET origin = internal.origin_of(site_key);
  RETURN;
END;
GO

-- Each way in which a web was logged, in each web application. logged_site and logged_web are the keys of that
-- spelling. site_key, web_key and web_url are the names that it is shown and grouped under.
-- Hits from no GUID folder, such as the SSIS package's, belong to the web application that has their host.
CREATE VIEW internal.logged_webs AS
SELECT site_guid, site_text, web_guid, web_text, web_application, logged_site, logged_web, site_key, web_key,
  site_key + CASE WHEN web_key = '' THEN N'' ELSE N'/' + web_key END AS web_url, first_hit, last_hit, last_use, automated_hits,
  CAST(MIN(application_from) OVER (PARTITION BY site_key) AS date) AS logs_from,
  CAST(MAX(CASE WHEN web_application IS NULL THEN host_to ELSE application_to END) OVER (PARTITION BY site_key) AS date) AS logs_to
FROM (
  SELECT *, MAX(application_to) OVER (PARTITION BY origin) AS host_to
  FROM (
    SELECT *, MIN(first_hit) OVER (PARTITION BY COALESCE(web_application, origin)) AS application_from,
      MAX(last_hit) OVER (PARTITION BY COALESCE(web_application, origin)) AS application_to
    FROM internal.identify_webs()
  ) AS by_application
) AS by_host;
GO
