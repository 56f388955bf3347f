-- Logs that have fewer rows than the ledger says: someone has deleted rows by hand.
-- Rows are sought by both file_id and time, since a table that was taken over has no index that starts with time.
SELECT l.file_id
FROM internal.logs AS l
WHERE l.day >= @first_day AND l.day < @after_day AND l.row_count > (
  SELECT COUNT(*) FROM UsageLog AS u WHERE u.file_id = l.file_id AND u."time" >= @first_day AND u."time" < @after_day
)
