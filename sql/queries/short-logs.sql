-- Logs that have fewer rows than the ledger says: someone has deleted rows by hand.
SELECT l.file_id
FROM internal.logs AS l
LEFT JOIN (
  SELECT file_id, COUNT(*) AS held FROM UsageLog WHERE "time" >= @first_day AND "time" < @after_day GROUP BY file_id
) AS u ON u.file_id = l.file_id
WHERE l.day >= @first_day AND l.day < @after_day AND COALESCE(u.held, 0) < l.row_count
