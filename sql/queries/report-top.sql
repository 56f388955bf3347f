-- The busiest rows of a view, in the whole farm and in each site.
SELECT * FROM (
  SELECT u.*, {name} AS name,
    ROW_NUMBER() OVER (ORDER BY {measure} DESC, last_use DESC, {name}) AS place,
    COUNT(*) OVER () AS total,
    ROW_NUMBER() OVER (PARTITION BY {site} ORDER BY {measure} DESC, last_use DESC, {name}) AS site_place,
    COUNT(*) OVER (PARTITION BY {site}) AS site_total
  FROM {view} AS u
  WHERE {only}
) AS ranked
WHERE place <= @most OR site_place <= @most_of_site
ORDER BY place
