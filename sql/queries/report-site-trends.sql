SELECT REPLACE(site_key, '%20', ' ') AS site_url, day, SUM(page_views) AS page_views
FROM ReportHits AS h
WHERE page_views > 0 AND day IS NOT NULL
GROUP BY site_key, day
