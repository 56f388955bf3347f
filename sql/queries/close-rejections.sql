UPDATE internal.rejections SET state = @state, closed_execution_id = @execution_id WHERE error_id IN (@list)
