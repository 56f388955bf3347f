-- What waits for a person. A loaded file counts when its archiving or deletion failed.
SELECT 'rejections' AS kind, COUNT(*) AS total FROM internal.rejections WHERE state = 'open'
UNION ALL SELECT 'set aside', COUNT(*) FROM internal.files WHERE state = 'set aside'
UNION ALL SELECT 'failed', COUNT(*) FROM internal.files WHERE state = 'failed'
UNION ALL SELECT 'not retired', COUNT(*) FROM internal.files
WHERE state = 'loaded' AND (reason LIKE 'it can''t be %' OR reason = @rows_missing)
