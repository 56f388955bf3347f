-- The files of a forgotten log. One that was archived or deleted still says so, and where it went.
UPDATE internal.files
SET file_id = NULL, row_count = 0, stamp = '', settings = '', reason = @reason,
  state = CASE WHEN state IN ('archived', 'deleted', 'gone') THEN state ELSE 'loading' END
WHERE file_id = @file_id
