-- The note of a fix holds the record's values, so it goes with the bytes.
UPDATE internal.rejections
SET raw_bytes = @no_bytes, closed_note = CASE WHEN state = 'fixed' THEN @note ELSE closed_note END
WHERE error_id IN (@list) AND state <> 'open'
