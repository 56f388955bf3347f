-- An empty view with the columns of ReportHits, which 5-report.sql replaces.
--
-- To create a view, DuckDB works through the definitions of all the views that it reads. A dozen read this one, which
-- would add a fifth of a second to the first load. The option defer_binding would also avoid that, but DuckDB 1.3 can't read
-- such a view. Names, types and order must be those of the real view, which test/views.test.ts checks.

CREATE VIEW ReportHits AS
SELECT *, '' AS web_application, NULL::DATE AS day, 0::BIGINT AS weekday, 0::BIGINT AS hour, '' AS site_key, '' AS web_key,
  '' AS document_key, '' AS user_key, '' AS referrer_key, '' AS search_key, '' AS agent_key, 0 AS is_asset, 0 AS is_automated,
  0::BIGINT AS hits, 0::BIGINT AS automated_hits, 0::BIGINT AS human_hits, 0::BIGINT AS page_views, 0::BIGINT AS human_bytes,
  '' AS person, NULL::TIMESTAMP AS use_time, '' AS kind, NULL::DATE AS month, '' AS source, '' AS client_ip
FROM Hits
LIMIT 0;
