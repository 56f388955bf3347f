-- For a file that a run moved, and was killed before it could say so.
UPDATE internal.files
SET state = 'archived', archive_path = @archive_path, reason = NULL, stamp = '', execution_id = @execution_id
WHERE path_key = @path_key AND state = 'loaded'
