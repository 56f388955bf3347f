SELECT l.day, r.code AS what, r.path, r.message, COUNT(*) OVER () AS total
FROM internal.rejections AS r
JOIN internal.logs AS l ON l.file_id = r.file_id
WHERE r.state = 'open' AND l.day BETWEEN CAST(@first_day AS date) AND CAST(@last_day AS date)
ORDER BY r.error_id DESC
OFFSET 0 ROWS FETCH NEXT 1000 ROWS ONLY
