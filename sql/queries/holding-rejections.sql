-- For each log, where the first rejection that keeps its files from being retired starts.
SELECT file_id, MIN(span_start) AS span_start FROM internal.rejections WHERE state IN ('open', 'ignored') GROUP BY file_id
