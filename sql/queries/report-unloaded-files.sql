SELECT f.day, f.state AS what, f.path, COUNT(*) OVER () AS total, f.reason_code, f.reason,
  o.file_id AS other_id, o.path AS other_path, o.day AS other_day, o.server AS other_server
FROM internal.files AS f
LEFT JOIN internal.logs AS o ON o.file_id = f.reason_file_id
WHERE state IN ('set aside', 'failed', 'loading')
  AND (f.day IS NULL OR f.day BETWEEN CAST(@first_day AS date) AND CAST(@last_day AS date))
ORDER BY f.day DESC, f.path
OFFSET 0 ROWS FETCH NEXT 1000 ROWS ONLY
