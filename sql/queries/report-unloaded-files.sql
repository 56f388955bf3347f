SELECT day, state AS what, path, reason AS message, COUNT(*) OVER () AS total
FROM internal.files
WHERE state IN ('set aside', 'failed', 'loading')
  AND (day IS NULL OR day BETWEEN CAST(@first_day AS date) AND CAST(@last_day AS date))
ORDER BY day DESC, path
OFFSET 0 ROWS FETCH NEXT 1000 ROWS ONLY
