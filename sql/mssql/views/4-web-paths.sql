-- Every path that a web has had. Renaming a web also renames those below it, whether or not they have hits on both sides
-- of the rename. src/store/queries/report-web-paths.ts does the same for the report, and explains the steps.

-- The rows of internal.web_paths. It is a function so that UsageLog is read once.
CREATE FUNCTION internal.follow_renames() RETURNS @paths TABLE (
  site_key nvarchar(4000) COLLATE Latin1_General_BIN2, web_url nvarchar(max) COLLATE Latin1_General_BIN2,
  path nvarchar(4000) COLLATE Latin1_General_BIN2, first_hit datetime2(0), last_hit datetime2(0)
) AS
BEGIN
  DECLARE @renames TABLE (
    site_key nvarchar(4000) COLLATE Latin1_General_BIN2, is_forward int, is_inferred int, left_at datetime2(0), arrived_at datetime2(0),
    from_folder nvarchar(4000) COLLATE Latin1_General_BIN2, to_path nvarchar(4000) COLLATE Latin1_General_BIN2
  );
  -- Babelfish fails a function that declares tables and never writes a row. This one joins to nothing.
  INSERT INTO @renames (is_forward) VALUES (0);

  INSERT INTO @paths
  SELECT site_key, web_url, logged_web AS path, MIN(first_hit) AS first_hit, MAX(last_hit) AS last_hit
  FROM internal.logged_webs
  GROUP BY site_key, web_url, logged_web;

  WITH cuts AS (
    SELECT n.site_key, n.web_url, n.first_hit, n.last_hit, p.prefix COLLATE Latin1_General_BIN2 AS prefix, p.rest COLLATE Latin1_General_BIN2 AS rest
    FROM (SELECT *, COUNT(*) OVER (PARTITION BY site_key, web_url) AS paths FROM @paths) AS n
    CROSS APPLY internal.prefixes(n.path) AS p
    WHERE n.paths > 1 AND n.path <> ''
  ),
  pairs AS (
    SELECT o.site_key, o.prefix AS old_path, n.prefix AS new_path, MIN(CASE WHEN o.rest = '' THEN 0 ELSE 1 END) AS is_inferred,
      MAX(o.last_hit) AS left_at, MIN(n.first_hit) AS arrived_at
    FROM cuts AS o
    JOIN cuts AS n ON n.site_key = o.site_key AND n.web_url = o.web_url AND n.rest = o.rest AND n.last_hit >= o.last_hit
    WHERE LEFT(n.prefix + '/', LEN(o.prefix + '/')) <> o.prefix + '/' AND LEFT(o.prefix + '/', LEN(n.prefix + '/')) <> n.prefix + '/'
    GROUP BY o.site_key, o.prefix, n.prefix
  )
  INSERT INTO @renames
  SELECT r.site_key, d.is_forward, r.is_inferred, r.left_at, r.arrived_at,
    CASE d.is_forward WHEN 1 THEN r.old_path ELSE r.new_path END + '/' AS from_folder,
    CASE d.is_forward WHEN 1 THEN r.new_path ELSE r.old_path END AS to_path
  FROM pairs AS r
  LEFT JOIN @paths AS o ON o.site_key = r.site_key AND o.path = r.old_path
  LEFT JOIN @paths AS n ON n.site_key = r.site_key AND n.path = r.new_path
  CROSS JOIN (VALUES (0), (1)) AS d (is_forward)
  WHERE r.is_inferred = 0
    OR (n.path IS NULL AND (o.path IS NULL OR o.last_hit <= r.arrived_at)) OR (o.path IS NULL AND n.first_hit >= r.left_at)
  OPTION (RECOMPILE);

  DECLARE @round int = 1;
  WHILE @round <= 3
  BEGIN
    INSERT INTO @paths
    SELECT w.site_key, w.web_url, r.to_path + SUBSTRING(w.path, LEN(r.from_folder), 4000), w.first_hit, w.last_hit
    FROM @paths AS w
    JOIN @renames AS r ON r.site_key = w.site_key AND LEFT(w.path + '/', LEN(r.from_folder)) = r.from_folder
    WHERE (r.is_inferred = 1 OR w.path + '/' <> r.from_folder)
      AND ((r.is_forward = 1 AND (w.first_hit <= r.arrived_at OR w.first_hit <= r.left_at))
        OR (r.is_forward = 0 AND (w.last_hit >= r.arrived_at OR w.last_hit >= r.left_at)))
    EXCEPT
    SELECT site_key, web_url, path, first_hit, last_hit FROM @paths
    OPTION (RECOMPILE);
    SET @round = @round + 1;
  END;
  RETURN;
END;
GO

CREATE VIEW internal.web_paths AS
SELECT DISTINCT site_key, web_url, path FROM internal.follow_renames();
GO
