SELECT id, "time", webapp, sitecollection, url, "user", referral, command, useragent, querystring, webid, status, bytes,
  flags, file_id, file_offset, execution_id
FROM UsageLog
WHERE file_id = @file_id AND file_offset BETWEEN @from_offset AND @to_offset
