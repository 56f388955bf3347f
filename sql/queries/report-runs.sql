SELECT o.operation_id, o.operation_type, s.status_name, o.start_time, o.end_time, o.caller_name, o.machine_name,
  a.rows_read, a.row_count, a.rows_bounced, a.rows_rejected
FROM catalog.operations AS o
JOIN catalog.statuses AS s ON s.status = o.status
LEFT JOIN catalog.audit AS a ON a.execution_id = o.operation_id
ORDER BY o.operation_id DESC
OFFSET 0 ROWS FETCH NEXT 1000 ROWS ONLY
