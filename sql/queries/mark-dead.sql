-- Its end is the last that was heard of it.
UPDATE internal.operations
SET status = 6,
  end_time = coalesce((SELECT max(message_time) FROM internal.event_messages WHERE execution_id = @operation_id), start_time)
WHERE operation_id = @operation_id AND status = 2
