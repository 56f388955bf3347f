-- Every path that a web has had. Renaming a web also renames those below it, whether or not they have hits on both sides
-- of the rename. src/store/queries/report-web-paths.ts does the same for the report, and explains the steps.

-- Takes the names of two relations. Gives the paths, and what one more rename makes of each.
CREATE OR REPLACE MACRO internal.with_renamed_paths(known_paths, known_renames) AS TABLE
  FROM query_table(known_paths)
  UNION
  SELECT w.site_key, w.web_url, r.to_path || SUBSTRING(w.path, length(r.from_folder), 4000), w.first_hit, w.last_hit
  FROM query_table(known_paths) AS w
  JOIN query_table(known_renames) AS r ON r.site_key = w.site_key AND LEFT(w.path || '/', length(r.from_folder)) = r.from_folder
  WHERE (r.is_inferred = 1 OR w.path || '/' <> r.from_folder)
    AND ((r.is_forward = 1 AND (w.first_hit <= r.arrived_at OR w.first_hit <= r.left_at))
      OR (r.is_forward = 0 AND (w.last_hit >= r.arrived_at OR w.last_hit >= r.left_at)));

CREATE OR REPLACE MACRO internal.web_paths_of(logged_webs) AS TABLE
WITH logged_paths AS MATERIALIZED (
  SELECT site_key, web_url, logged_web AS path, MIN(first_hit) AS first_hit, MAX(last_hit) AS last_hit
  FROM query_table(logged_webs)
  GROUP BY site_key, web_url, logged_web
),
cuts AS (
  SELECT n.site_key, n.web_url, n.first_hit, n.last_hit, p.prefix AS prefix, p.rest AS rest
  FROM (SELECT *, COUNT(*) OVER (PARTITION BY site_key, web_url) AS paths FROM logged_paths) AS n
  CROSS JOIN internal.prefixes(n.path) AS p
  WHERE n.paths > 1 AND n.path <> ''
),
pairs AS (
  SELECT o.site_key, o.prefix AS old_path, n.prefix AS new_path, MIN(CASE WHEN o.rest = '' THEN 0 ELSE 1 END) AS is_inferred,
    MAX(o.last_hit) AS left_at, MIN(n.first_hit) AS arrived_at
  FROM cuts AS o
  JOIN cuts AS n ON n.site_key = o.site_key AND n.web_url = o.web_url AND n.rest = o.rest AND n.last_hit >= o.last_hit
  WHERE LEFT(n.prefix || '/', length(o.prefix || '/')) <> o.prefix || '/' AND LEFT(o.prefix || '/', length(n.prefix || '/')) <> n.prefix || '/'
  GROUP BY o.site_key, o.prefix, n.prefix
),
renames AS MATERIALIZED (
  SELECT r.site_key, d.is_forward, r.is_inferred, r.left_at, r.arrived_at,
    CASE d.is_forward WHEN 1 THEN r.old_path ELSE r.new_path END || '/' AS from_folder,
    CASE d.is_forward WHEN 1 THEN r.new_path ELSE r.old_path END AS to_path
  FROM pairs AS r
  LEFT JOIN logged_paths AS o ON o.site_key = r.site_key AND o.path = r.old_path
  LEFT JOIN logged_paths AS n ON n.site_key = r.site_key AND n.path = r.new_path
  CROSS JOIN (VALUES (0), (1)) AS d (is_forward)
  WHERE r.is_inferred = 0
    OR (n.path IS NULL AND (o.path IS NULL OR o.last_hit <= r.arrived_at)) OR (o.path IS NULL AND n.first_hit >= r.left_at)
),
after_one AS MATERIALIZED (FROM internal.with_renamed_paths('logged_paths', 'renames')),
after_two AS MATERIALIZED (FROM internal.with_renamed_paths('after_one', 'renames'))
SELECT DISTINCT site_key, web_url, path FROM internal.with_renamed_paths('after_two', 'renames');
