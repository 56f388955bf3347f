-- Another loader may have retired the file meanwhile, and then its note of that stands.
UPDATE internal.files
SET state = 'gone', stamp = '', execution_id = @execution_id
WHERE path_key IN (@list) AND state NOT IN ('archived', 'deleted')
