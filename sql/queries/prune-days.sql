-- The days before @before that still have rows, by the ledger.
SELECT day, COUNT(*) AS logs, SUM(row_count) AS row_count
FROM internal.logs
WHERE day < @before AND row_count > 0
GROUP BY day
ORDER BY day
