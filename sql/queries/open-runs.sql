SELECT operation_id, execution_guid, machine_name, process_id, process_scope, start_time
FROM internal.operations
WHERE status = 2
