-- Loads, validations and migrations. The record of a prune, forget, fix or dismissal never expires.
SELECT operation_id
FROM internal.operations
WHERE purged_time IS NULL AND end_time < @before AND operation_type IN (200, 301, 1001)
ORDER BY operation_id
OFFSET 0 ROWS FETCH NEXT 100 ROWS ONLY
