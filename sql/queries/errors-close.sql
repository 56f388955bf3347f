UPDATE internal.rejections
SET state = @state, closed_execution_id = @execution_id, closed_note = @note
WHERE error_id IN (@list) AND state IN ('open', 'ignored')
