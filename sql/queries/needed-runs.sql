-- Which of these runs the hits or the ledger point to. The counts tell without a scan of UsageLog.
SELECT execution_id FROM internal.audit WHERE execution_id IN (@list) AND row_count > 0
UNION SELECT execution_id FROM internal.logs WHERE execution_id IN (@list)
UNION SELECT execution_id FROM internal.files WHERE execution_id IN (@list)
UNION SELECT execution_id FROM internal.rejections WHERE execution_id IN (@list)
UNION SELECT closed_execution_id FROM internal.rejections WHERE closed_execution_id IN (@list)
UNION SELECT operation_id FROM internal.operations WHERE operation_id IN (@list) AND operation_type = 1001
