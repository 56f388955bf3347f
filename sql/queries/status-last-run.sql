SELECT o.operation_id, s.status_name, o.start_time, o.end_time, o.machine_name, a.row_count
FROM internal.operations AS o
JOIN catalog.statuses AS s ON s.status = o.status
JOIN internal.audit AS a ON a.execution_id = o.operation_id
WHERE o.operation_id = (SELECT MAX(operation_id) FROM internal.operations WHERE operation_type = 200)
