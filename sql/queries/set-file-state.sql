UPDATE internal.files SET state = @state, reason = @reason, execution_id = @execution_id WHERE path_key IN (@list)
