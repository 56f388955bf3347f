-- Two periods that meet at @middle_day. Their people can't be added up from DailyUsage.
SELECT is_later, SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes
FROM (
  SELECT CASE WHEN hit_time >= CAST(@middle_day AS date) THEN 1 ELSE 0 END AS is_later,
    hits, automated_hits, human_hits, page_views, person, human_bytes
  FROM ReportHits AS h
) AS halves
GROUP BY is_later
