// Every path that a web has had, as in the view internal.web_paths. Renaming a web also renames those below it, whether
// or not they have hits on both sides of the rename.
import { byDialect, type Fragment, sql } from '../statement.js';
import { concatenated, exactly, joinPrefixes } from './report-text.js';

/** How many renames are followed from a logged path, one after the other. The views follow as many. */
export const RENAMES_FOLLOWED = 3;

const LENGTH = byDialect({ duckdb: sql`length`, mssql: sql`LEN` });
const folder = (path: Fragment): Fragment => concatenated(path, sql`'/'`);

export const loggedPaths = (spellings: Fragment): Fragment => sql`
  SELECT site_key, web_url, logged_web AS path, MIN(first_hit) AS first_hit, MAX(last_hit) AS last_hit
  FROM ${spellings}
  GROUP BY site_key, web_url, logged_web`;

/** The paths of the webs that have several, cut in two at each slash. */
const cuts = (paths: Fragment): Fragment => sql`
  SELECT n.site_key, n.web_url, n.first_hit, n.last_hit, ${exactly(sql`p.prefix`)} AS prefix, ${exactly(sql`p.rest`)} AS rest
  FROM (SELECT *, COUNT(*) OVER (PARTITION BY site_key, web_url) AS paths FROM ${paths}) AS n
  ${joinPrefixes(sql`n.path`)}
  WHERE n.paths > 1 AND n.path <> ''`;

/**
 * A web that went from a/sub to b/sub shows its own rename, and suggests that of a to b, which `is_inferred`. The rename
 * lies between `left_at` and `arrived_at`. No web can be moved below itself.
 */
const pairs = (paths: Fragment): Fragment => sql`
  SELECT o.site_key, o.prefix AS old_path, n.prefix AS new_path, MIN(CASE WHEN o.rest = '' THEN 0 ELSE 1 END) AS is_inferred,
    MAX(o.last_hit) AS left_at, MIN(n.first_hit) AS arrived_at
  FROM (${cuts(paths)}) AS o
  JOIN (${cuts(paths)}) AS n ON n.site_key = o.site_key AND n.web_url = o.web_url AND n.rest = o.rest AND n.last_hit >= o.last_hit
  WHERE LEFT(${folder(sql`n.prefix`)}, ${LENGTH}(${folder(sql`o.prefix`)})) <> ${folder(sql`o.prefix`)}
    AND LEFT(${folder(sql`o.prefix`)}, ${LENGTH}(${folder(sql`n.prefix`)})) <> ${folder(sql`n.prefix`)}
  GROUP BY o.site_key, o.prefix, n.prefix`;

/**
 * Each rename, once in each direction. An inferred one is left out where the subweb only moved to another parent: both
 * parents have hits, or one has hits on the wrong side of the move.
 */
export const renames = (paths: Fragment): Fragment => sql`
  SELECT r.site_key, d.is_forward, r.is_inferred, r.left_at, r.arrived_at,
    ${folder(sql`CASE d.is_forward WHEN 1 THEN r.old_path ELSE r.new_path END`)} AS from_folder,
    CASE d.is_forward WHEN 1 THEN r.new_path ELSE r.old_path END AS to_path
  FROM (${pairs(paths)}) AS r
  LEFT JOIN ${paths} AS o ON o.site_key = r.site_key AND o.path = r.old_path
  LEFT JOIN ${paths} AS n ON n.site_key = r.site_key AND n.path = r.new_path
  CROSS JOIN (VALUES (0), (1)) AS d (is_forward)
  WHERE r.is_inferred = 0
    OR (n.path IS NULL AND (o.path IS NULL OR o.last_hit <= r.arrived_at)) OR (o.path IS NULL AND n.first_hit >= r.left_at)`;

/** The paths, and what one more rename makes of each. A rename does not apply to a web that had the path at another time. */
export const withRenamedPaths = (paths: Fragment, known: Fragment): Fragment => sql`
  SELECT site_key, web_url, path, first_hit, last_hit FROM ${paths}
  UNION
  SELECT w.site_key, w.web_url, ${concatenated(sql`r.to_path`, sql`SUBSTRING(w.path, ${LENGTH}(r.from_folder), 4000)`)}, w.first_hit, w.last_hit
  FROM ${paths} AS w
  JOIN ${known} AS r ON r.site_key = w.site_key AND LEFT(${folder(sql`w.path`)}, ${LENGTH}(r.from_folder)) = r.from_folder
  WHERE (r.is_inferred = 1 OR ${folder(sql`w.path`)} <> r.from_folder)
    AND ((r.is_forward = 1 AND (w.first_hit <= r.arrived_at OR w.first_hit <= r.left_at))
      OR (r.is_forward = 0 AND (w.last_hit >= r.arrived_at OR w.last_hit >= r.left_at)))`;
