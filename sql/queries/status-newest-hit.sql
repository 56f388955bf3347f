-- The day keeps this from reading the whole table.
SELECT MAX(u."time") AS hit_time
FROM UsageLog AS u
JOIN internal.logs AS l ON l.file_id = u.file_id
WHERE u."time" >= @day_start AND LOWER(COALESCE(l.server, '')) = @server_key
