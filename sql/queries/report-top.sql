-- The busiest rows of a view, in the whole farm and in each group, such as a site. src/report/usage.ts fills the gaps.
SELECT * FROM (
  SELECT u.*, {name} AS name,
    ROW_NUMBER() OVER (ORDER BY {measure} DESC, last_use DESC, {name}) AS place,
    COUNT(*) OVER () AS total,
    ROW_NUMBER() OVER (PARTITION BY {group} ORDER BY {measure} DESC, last_use DESC, {name}) AS group_place,
    COUNT(*) OVER (PARTITION BY {group}) AS group_total
  FROM {view} AS u
  WHERE {only}
) AS ranked
WHERE place <= @most OR group_place <= @most_of_group
ORDER BY place
