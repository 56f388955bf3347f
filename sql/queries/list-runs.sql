-- The newest runs first, or with @id only that one.
SELECT o.operation_id AS execution_id, o.operation_type, s.status_name AS status, o.start_time, o.end_time,
  a.rows_read, a.row_count AS rows_inserted, a.rows_bounced, a.rows_rejected,
  o.object_name AS package_name, o.caller_name, o.machine_name, o.process_id, o.operation_guid AS execution_guid,
  o.version, o.outcome, o.purged_time
FROM "catalog".operations AS o
JOIN "catalog".statuses AS s ON s.status = o.status
LEFT JOIN "catalog".audit AS a ON a.execution_id = o.operation_id
WHERE @id = 0 OR o.operation_id = @id
ORDER BY o.operation_id DESC
OFFSET 0 ROWS FETCH NEXT @most ROWS ONLY
