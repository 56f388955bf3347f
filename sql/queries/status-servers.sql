-- Each server's last day that has rows, and when a file of it last brought a new hit. '' stands for no name.
SELECT l.server_key, l.server, l.last_day, f.new_hits_time
FROM (
  SELECT LOWER(COALESCE(server, '')) AS server_key, MIN(server) AS server,
    MAX(CASE WHEN row_count > 0 THEN day END) AS last_day
  FROM internal.logs
  GROUP BY LOWER(COALESCE(server, ''))
) AS l
LEFT JOIN (
  SELECT LOWER(COALESCE(g.server, '')) AS server_key, MAX(p.new_hits_time) AS new_hits_time
  FROM internal.files AS p
  JOIN internal.logs AS g ON g.file_id = p.file_id
  GROUP BY LOWER(COALESCE(g.server, ''))
) AS f ON f.server_key = l.server_key
ORDER BY l.server_key
