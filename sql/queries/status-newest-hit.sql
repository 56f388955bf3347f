-- A server's newest hit on its last day. With both file_id and time, no form of the table is read whole.
SELECT MAX(hit_time) AS hit_time
FROM (
  SELECT (SELECT MAX(u."time") FROM UsageLog AS u WHERE u.file_id = l.file_id AND u."time" >= @day_start) AS hit_time
  FROM internal.logs AS l
  WHERE l.day = @last_day AND LOWER(COALESCE(l.server, '')) = @server_key
) AS newest
