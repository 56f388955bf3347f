-- Which logged names stand for the same site collection or web. Nothing is stored: it is worked out from a grouping of
-- the hits whenever it is read, so it is true of whatever hits there are. docs/reference/definitions.md states the rules.

-- Takes the name of a relation with the columns scope, guid, name, first_hit and last_hit. Gives each (scope, guid, name)
-- with a number, `thing`, that is equal for the names of one site collection or web.
--
-- The GUIDs that have had a name are put in the order in which they got it. One continues the run of the one before it,
-- unless that one still had hits, under any name, after the first day of this one. Hits with no GUID start the first run.
-- Runs that share a GUID are then one thing. For example:
--   /projects      A on days 1 to 9 | B on days 10 to 19, C from day 20    two runs, since A goes on below
--   /projects-old  A from day 10                                           one run, which is one thing with A's first
CREATE OR REPLACE MACRO internal.same_things(names) AS TABLE
  WITH RECURSIVE holders AS (
    SELECT scope, guid, name, guid <> '00000000-0000-0000-0000-000000000000' AS has_guid, MIN(first_hit) AS since,
      CAST(MIN(MIN(first_hit)) OVER same_guid AS DATE) AS first_day, CAST(MAX(MAX(last_hit)) OVER same_guid AS DATE) AS last_day
    FROM query_table(names)
    GROUP BY scope, guid, name
    WINDOW same_guid AS (PARTITION BY scope, guid)
  ),
  runs AS (
    SELECT scope, guid, name, has_guid,
      SUM(starts_run) OVER (ORDER BY scope, name, has_guid, since, last_day, guid ROWS UNBOUNDED PRECEDING) AS run
    FROM (
      SELECT *, CASE WHEN NOT LAG(has_guid) OVER same_name OR LAG(last_day) OVER same_name <= first_day THEN 0 ELSE 1 END AS starts_run
      FROM holders
      WINDOW same_name AS (PARTITION BY scope, name ORDER BY has_guid, since, last_day, guid)
    )
  ),
  -- The lowest number spreads through each GUID and each run, round after round, until nothing changes.
  -- A round reads only the round before it: DuckDB 1.3 hangs on a recursion that also reads a materialized query.
  rounds AS (
    SELECT scope, guid, name, has_guid, run, run AS thing, true AS changed FROM runs
    UNION ALL
    SELECT scope, guid, name, has_guid, run, MIN(lowest) OVER (PARTITION BY run), bool_or(lowest < thing) OVER ()
    FROM (
      SELECT *, CASE WHEN has_guid THEN MIN(thing) OVER (PARTITION BY scope, guid) ELSE thing END AS lowest
      FROM rounds WHERE changed
    )
  )
  SELECT scope, guid, name, thing FROM rounds WHERE NOT changed;

-- Each way in which a web was logged, in each web application. logged_site and logged_web are the keys of that
-- spelling. site_key, web_key and web_url are the names that it is shown and grouped under.
CREATE OR REPLACE MACRO internal.logged_webs_of(iis_hits) AS TABLE
WITH automated_agents AS MATERIALIZED (
  FROM (SELECT DISTINCT agent_text FROM internal.logged_texts) AS a WHERE internal.is_automated_agent(a.agent_text) = 1
),
automated_users AS MATERIALIZED (
  FROM (SELECT DISTINCT user_text FROM internal.logged_texts) AS u WHERE internal.is_automated_user(internal.person_key(u.user_text)) = 1
),
spellings AS MATERIALIZED (
  SELECT site_guid, site_text, web_guid, web_text, web_application,
    internal.path_key(site_text) AS logged_site, internal.path_key(web_text) AS logged_web,
    MIN(first_hit) FILTER (is_sure = 1) AS first_hit, MAX(last_hit) AS last_hit, MAX(last_hit) FILTER (NOT is_automated) AS last_use,
    SUM(CASE WHEN is_automated THEN hits ELSE 0 END) AS automated_hits, SUM(hits) AS hits
  FROM (
    SELECT h.* EXCLUDE (file_id), l.web_application, 1 AS is_sure
    FROM (
      SELECT site_guid, site_text, web_guid, web_text, file_id,
        agent_text IN (FROM automated_agents) OR user_text IN (FROM automated_users) AS is_automated,
        MIN(hit_time) AS first_hit, MAX(hit_time) AS last_hit, COUNT(*) AS hits
      FROM internal.usage_hits
      GROUP BY ALL
    ) AS h
    LEFT JOIN internal.logs AS l ON l.file_id = h.file_id
    UNION ALL
    SELECT site_guid, site_text, web_guid, web_text, agent_text IN (FROM automated_agents) OR user_text IN (FROM automated_users),
      MIN(hit_time), MAX(hit_time), COUNT(*) FILTER (is_counted = 1), iis_application, is_sure
    FROM query_table(iis_hits)
    GROUP BY ALL
  )
  GROUP BY site_guid, site_text, web_guid, web_text, web_application
  HAVING MAX(is_sure) = 1
),
site_names AS (SELECT '' AS scope, site_guid AS guid, logged_site AS name, first_hit, last_hit FROM spellings),
-- Of the URLs with a site's newest path, the one that people used most.
with_sites AS MATERIALIZED (
  SELECT *, first(logged_site) OVER (PARTITION BY thing ORDER BY has_newest_path DESC, human_hits DESC, logged_site) AS site_key
  FROM (
    SELECT *, SUM(hits - automated_hits) OVER (PARTITION BY thing, origin) AS human_hits,
      path = first(path) OVER (PARTITION BY thing ORDER BY last_hit DESC, first_hit DESC, path) AS has_newest_path
    FROM (
      SELECT s.*, t.thing, internal.origin_of(logged_site) AS origin, substring(logged_site, length(origin) + 1) AS path
      FROM spellings AS s
      JOIN internal.same_things('site_names') AS t ON t.guid = s.site_guid AND t.name = s.logged_site
    )
  )
),
web_names AS (SELECT site_key AS scope, web_guid AS guid, logged_web AS name, first_hit, last_hit FROM with_sites),
with_webs AS (
  SELECT s.*, first(logged_web) OVER (PARTITION BY t.thing ORDER BY last_hit DESC, first_hit DESC, logged_web) AS web_key,
    MIN(first_hit) OVER same_logs AS application_from, MAX(last_hit) OVER same_logs AS application_to
  FROM with_sites AS s
  JOIN internal.same_things('web_names') AS t ON t.scope = s.site_key AND t.guid = s.web_guid AND t.name = s.logged_web
  WINDOW same_logs AS (PARTITION BY COALESCE(web_application, internal.origin_of(site_key)))
)
-- Hits from no GUID folder belong to the web application that has their host.
SELECT site_guid, site_text, web_guid, web_text, web_application, logged_site, logged_web, site_key, web_key,
  concat_ws('/', site_key, nullif(web_key, '')) AS web_url, first_hit, last_hit, last_use, automated_hits,
  CAST(MIN(application_from) OVER (PARTITION BY site_key) AS DATE) AS logs_from,
  CAST(MAX(CASE WHEN web_application IS NULL THEN host_to ELSE application_to END) OVER (PARTITION BY site_key) AS DATE) AS logs_to
FROM (SELECT *, MAX(application_to) OVER (PARTITION BY internal.origin_of(site_key)) AS host_to FROM with_webs);

CREATE VIEW internal.logged_webs AS
WITH iis AS NOT MATERIALIZED (FROM internal.iis_hits) FROM internal.logged_webs_of('iis');
