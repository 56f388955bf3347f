// When content was last used. These queries take the tally of all the hits: what was used outside a filter is not idle.
import type { Day } from '../../core/day.js';
import { allOf, type Fragment, joined, keyList, type Statement, sql } from '../statement.js';
import { atPlaces, type PlaceFilter, sitesLoggedAs } from './report-hits.js';
import { documentNames, type NameTables, personNames } from './report-names.js';
import { below, daysBetween, joinPrefixes } from './report-text.js';

export const IDLE_KINDS = ['site', 'web', 'page', 'document'] as const;
export type IdleKind = (typeof IDLE_KINDS)[number];

/** The days after which the view IdleContent lists something. */
export const LEAST_IDLE_DAYS = 30;

export interface LastUse {
  kind: IdleKind;
  site_url: string;
  url: string;
  last_use: string | null;
  idle_days: number;
  first_hit: string;
  automated_hits: number;
  logs_from: Day | null;
  logs_to: Day | null;
}

/** The rows of the view LastUse that are at the chosen places. */
export const lastUse = (
  tables: NameTables,
  allByDocument: Fragment,
  { site, matched }: PlaceFilter,
): Statement<LastUse> => sql`
  SELECT kind, site_url, url, last_use,
    COALESCE(${daysBetween(sql`CAST(COALESCE(last_use, first_hit) AS date)`, sql`logs_to`)}, 0) AS idle_days,
    first_hit, automated_hits, logs_from, logs_to
  FROM (
    SELECT k.kind, w.site_key AS site_url, p.prefix AS url, MAX(w.last_use) AS last_use, MIN(w.first_hit) AS first_hit,
      SUM(w.automated_hits) AS automated_hits, MIN(w.logs_from) AS logs_from, MAX(w.logs_to) AS logs_to
    FROM ${tables.webSpellings} AS w
    ${joinPrefixes(sql`w.web_url`)}
    JOIN (VALUES ('site'), ('web')) AS k (kind) ON k.kind = 'web' OR p.prefix = w.site_key
    GROUP BY k.kind, w.site_key, p.prefix
    HAVING k.kind = 'site' OR MAX(CASE WHEN p.rest = '' THEN 1 ELSE 0 END) = 1
    UNION ALL
    SELECT d.kind, MAX(w.site_url), ${below(sql`w.web_url`, sql`d.document_key`)}, MAX(t.last_use), MIN(t.first_hit),
      SUM(t.automated_hits), MIN(w.logs_from), MAX(w.logs_to)
    FROM (
      SELECT web_no, document_no, MAX(CASE WHEN is_automated = 0 THEN last_hit END) AS last_use, MIN(first_hit) AS first_hit,
        SUM(hit_count * is_automated) AS automated_hits
      FROM ${allByDocument} AS t
      GROUP BY web_no, document_no
    ) AS t
    JOIN ${tables.webs} AS w ON w.web_no = t.web_no
    JOIN ${documentNames(tables)} AS d ON d.document_no = t.document_no
    WHERE d.kind IN ('page', 'document')
    GROUP BY d.kind, ${below(sql`w.web_url`, sql`d.document_key`)}
  ) AS items
  WHERE ${allOf(
    site !== undefined && sql`site_url IN (${sitesLoggedAs(tables, site)})`,
    matched && sql`url IN (SELECT url FROM ${matched.urls})`,
  )}`;

/** Idle for so many days or more. `never` is what is in the view IdleContent and has no use in any of the hits. */
export type IdleDays = number | 'never';

const isIdle = (days: IdleDays): Fragment =>
  days === 'never' ? sql`last_use IS NULL AND ${isIdle(LEAST_IDLE_DAYS)}` : sql`idle_days >= ${keyList([days])}`;

export const narrowLastUse = (items: Statement<LastUse>, days?: IdleDays, kind?: IdleKind): Statement<LastUse> =>
  sql`SELECT * FROM (${items}) AS i WHERE ${allOf(days !== undefined && isIdle(days), kind && sql`kind = ${kind}`)}`;

/** Of each kind, the `most` that have been idle longest, and as many of those with no use. `items` holds rows of `lastUse`. */
export const longestIdle = (items: Fragment, most: number): Statement<LastUse> => sql`
  SELECT * FROM (
    SELECT *,
      ROW_NUMBER() OVER (
        PARTITION BY kind ORDER BY idle_days DESC, CASE WHEN last_use IS NULL THEN 0 ELSE 1 END, first_hit, url
      ) AS place,
      ROW_NUMBER() OVER (
        PARTITION BY kind, CASE WHEN last_use IS NULL THEN 0 ELSE 1 END ORDER BY idle_days DESC, first_hit, url
      ) AS unused_place
    FROM ${items} AS i
    WHERE ${isIdle(LEAST_IDLE_DAYS)}
  ) AS ranked
  WHERE place <= ${most} OR (last_use IS NULL AND unused_place <= ${most})
  ORDER BY place`;

/** For each kind, how many are `known`, and in `idle_30`, `idle_never` and so on how many are idle for each period. */
export function idleCounts(
  items: Fragment,
  periods: IdleDays[],
): Statement<{ kind: IdleKind; known: number } & Record<`idle_${IdleDays}`, number>> {
  const counts = periods.map(
    (days) =>
      sql`COUNT(CASE WHEN ${isIdle(days)} THEN 1 END) AS idle_${days === 'never' ? sql`never` : keyList([days])}`,
  );
  return sql`SELECT kind, COUNT(*) AS known, ${joined(counts, ', ')} FROM ${items} AS i GROUP BY kind`;
}

/** The different spans of logs that idle days are counted in. */
export const idleSpans = (items: Fragment): Statement<Record<'logs_from' | 'logs_to', Day>> =>
  sql`SELECT DISTINCT logs_from, logs_to FROM ${items} AS i WHERE logs_to IS NOT NULL ORDER BY logs_from, logs_to`;

/** How many different documents each person has used, the highest first. */
export const documentsByPerson = (
  tables: NameTables,
  allByDocument: Fragment,
  places: PlaceFilter,
): Statement<{ user_name: string; documents: number }> => sql`
  SELECT u.user_name, t.documents
  FROM (
    SELECT person_no, COUNT(*) AS documents
    FROM (
      SELECT DISTINCT x.person_no, w.same_web_no, x.document_no
      FROM ${allByDocument} AS x
      JOIN (SELECT web_no, MIN(web_no) OVER (PARTITION BY web_url) AS same_web_no FROM ${tables.webs}) AS w ON w.web_no = x.web_no
      WHERE x.is_automated = 0 AND x.person_no > 0 AND ${atPlaces(tables, places)}
        AND x.document_no IN (SELECT document_no FROM ${tables.documents} WHERE kind = 'document')
    ) AS used
    GROUP BY person_no
  ) AS t
  JOIN ${personNames(tables)} AS u ON u.person_no = t.person_no
  ORDER BY t.documents DESC, u.user_name`;
