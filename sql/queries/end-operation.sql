UPDATE internal.operations SET status = @status, end_time = @end_time, outcome = @outcome WHERE operation_id = @operation_id
