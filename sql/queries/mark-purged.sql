UPDATE internal.operations SET purged_time = @purged_time WHERE operation_id IN (@list)
