SELECT DISTINCT user_key FROM ReportHits
