SELECT hit_time, site_id, site_url, web, document, full_url, user_name, referrer, query_string, user_agent, command,
  web_id, status, bytes, server, file_id, file_offset, is_automated
FROM ReportHits AS h
