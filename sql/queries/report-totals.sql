SELECT SUM(hits) AS hits, SUM(automated_hits) AS automated_hits, SUM(human_hits) AS human_hits,
  SUM(page_views) AS page_views, COUNT(DISTINCT person) AS people, SUM(human_bytes) AS bytes,
  SUM(CASE WHEN person IS NULL THEN human_hits END) AS anonymous_hits
FROM internal.visits AS v
