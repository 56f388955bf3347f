UPDATE internal.operations SET status = @status, end_time = @end_time WHERE operation_id = @operation_id
