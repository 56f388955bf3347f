-- Empty views with the columns of the two costly ones, which the next scripts replace.
--
-- To create a view, DuckDB works through the definitions of all the views that it reads. Fifteen read these two, which
-- would add a fifth of a second to the first load. The option defer_binding would also avoid that, but DuckDB 1.3 can't read
-- such a view. Names, types and order must be those of the real views, which test/views.test.ts checks.

CREATE VIEW internal.logged_webs AS
SELECT NULL::UUID AS site_guid, '' AS site_text, NULL::UUID AS web_guid, '' AS web_text, '' AS web_application,
  '' AS logged_site, '' AS logged_web, '' AS site_key, '' AS web_key, '' AS web_url, NULL::TIMESTAMP AS first_hit,
  NULL::TIMESTAMP AS last_hit, NULL::TIMESTAMP AS last_use, 0::HUGEINT AS automated_hits, NULL::DATE AS logs_from,
  NULL::DATE AS logs_to
LIMIT 0;

CREATE VIEW ReportHits AS
SELECT *, '' AS web_application, NULL::DATE AS day, 0::BIGINT AS weekday, 0::BIGINT AS hour, '' AS site_key, '' AS web_key,
  '' AS document_key, '' AS user_key, '' AS referrer_key, '' AS search_key, '' AS agent_key, 0 AS is_asset, 0 AS is_automated,
  0::BIGINT AS hits, 0::BIGINT AS automated_hits, 0::BIGINT AS human_hits, 0::BIGINT AS page_views, 0::BIGINT AS human_bytes,
  '' AS person, NULL::TIMESTAMP AS use_time, '' AS kind, NULL::DATE AS month, '' AS source, '' AS client_ip
FROM Hits
LIMIT 0;
