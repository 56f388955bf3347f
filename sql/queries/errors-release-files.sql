-- These logs' files no longer say that a rejection keeps them, unless one still does.
UPDATE internal.files
SET reason = NULL
WHERE file_id IN (@list) AND state = 'loaded' AND reason = @reason
  AND NOT EXISTS (
    SELECT 1 FROM internal.rejections AS r
    WHERE r.file_id = files.file_id AND r.state IN ('open', 'ignored') AND r.span_start < files.size
  )
