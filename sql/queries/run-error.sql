-- What made a failed run fail is logged by Package. Any other error is a file's or a record's, which the run outlived.
SELECT message_time, event_name, execution_path, message
FROM "catalog".event_messages
WHERE operation_id = @id AND message_type = 120
ORDER BY CASE WHEN @failed = 1 AND message_source_type = 30 THEN 0 ELSE 1 END, event_message_id
OFFSET 0 ROWS FETCH NEXT 1 ROWS ONLY
