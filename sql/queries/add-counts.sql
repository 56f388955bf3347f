UPDATE internal.audit
SET row_count = row_count + @inserted,
  rows_bounced = rows_bounced + @bounced,
  rows_rejected = rows_rejected + @rejected,
  batch_count = batch_count + @batches
WHERE execution_id = @execution_id
