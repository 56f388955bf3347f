-- Every site, and the documents that have been idle longest, each with how many there are for each period.
SELECT * FROM (
  SELECT kind, site_url, url, last_use, idle_days, first_hit, automated_hits, logs_from, logs_to,
    ROW_NUMBER() OVER (
      PARTITION BY kind ORDER BY idle_days DESC, CASE WHEN last_use IS NULL THEN 0 ELSE 1 END, first_hit, url
    ) AS place,
    ROW_NUMBER() OVER (
      PARTITION BY kind, CASE WHEN last_use IS NULL THEN 0 ELSE 1 END ORDER BY idle_days DESC, first_hit, url
    ) AS unused_place,
    COUNT(*) OVER (PARTITION BY kind) AS known,
    COUNT(CASE WHEN idle_days >= 30 THEN 1 END) OVER (PARTITION BY kind) AS idle_30,
    COUNT(CASE WHEN idle_days >= 90 THEN 1 END) OVER (PARTITION BY kind) AS idle_90,
    COUNT(CASE WHEN idle_days >= 365 THEN 1 END) OVER (PARTITION BY kind) AS idle_365,
    COUNT(CASE WHEN last_use IS NULL AND idle_days > 0 THEN 1 END) OVER (PARTITION BY kind) AS unused
  FROM LastUse AS i
  WHERE kind IN ('site', 'document')
) AS ranked
WHERE kind = 'site' OR place <= @most OR (last_use IS NULL AND unused_place <= @most)
ORDER BY place
