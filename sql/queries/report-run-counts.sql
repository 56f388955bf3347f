SELECT s.status_name AS status, COUNT(*) AS runs
FROM catalog.operations AS o
JOIN catalog.statuses AS s ON s.status = o.status
GROUP BY s.status_name
ORDER BY runs DESC, s.status_name
