-- Each run's first errors (120) and warnings (110), and how many it has.
SELECT * FROM (
  SELECT operation_id, event_name, message_source_name, LEFT(message, 1000) AS message,
    ROW_NUMBER() OVER (PARTITION BY operation_id ORDER BY message_type DESC, event_message_id) AS place,
    COUNT(*) OVER (PARTITION BY operation_id) AS total
  FROM catalog.event_messages
  WHERE operation_id >= @first_run AND message_type IN (110, 120)
) AS ranked
WHERE place <= @most
ORDER BY operation_id, place
