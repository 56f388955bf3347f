-- The rows of UsageLog under plainer column names. Every value is as it was logged.

CREATE VIEW Hits AS
SELECT
  u."time" AS hit_time,
  u.id AS site_id,
  u.webapp AS site_url,
  u.sitecollection AS web,
  u.url AS document,
  concat_ws('/', nullif(rtrim(u.webapp, '/'), ''), nullif(trim(u.sitecollection, '/'), ''), nullif(ltrim(u.url, '/'), ''))
    AS full_url,
  u."user" AS user_name,
  u.referral AS referrer,
  u.querystring AS query_string,
  u.useragent AS user_agent,
  u.command,
  u.webid AS web_id,
  u.status,
  u.bytes,
  l.server,
  u.file_id,
  u.file_offset
FROM UsageLog AS u
-- The grouping tells DuckDB that a log has one row, so that it skips this join where server is not asked for.
LEFT JOIN (SELECT file_id, any_value(server) AS server FROM internal.logs GROUP BY file_id) AS l ON l.file_id = u.file_id;

-- The usage logs' part of internal.logged_hits. The _guid and _text columns are as logged, but never NULL, so they can be joined on.
CREATE VIEW internal.usage_hits AS
SELECT *, site_id AS site_guid, COALESCE(web_id, '00000000-0000-0000-0000-000000000000') AS web_guid,
  site_url AS site_text, web AS web_text, document AS document_text, user_name AS user_text, user_agent AS agent_text,
  regexp_extract(referrer, '^[^?]*') AS referrer_text, command AS search_text, CAST(status = 206 AS INTEGER) AS is_range,
  'usage' AS source, NULL::VARCHAR AS client_ip, 0 AS is_service, NULL::VARCHAR AS iis_application
FROM Hits;
