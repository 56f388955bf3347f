SELECT batch_count FROM internal.audit WHERE execution_id = @execution_id
