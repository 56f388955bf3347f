// When content was last used. These queries take the tally of all the hits: what was used outside a filter is not idle.
import type { Day } from '../../core/day.js';
import { allOf, type Fragment, joined, keyList, type Statement, sql } from '../statement.js';
import { atPlaces, isAtMatchedUrl, type PlaceFilter, sitesLoggedAs } from './report-hits.js';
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
  /** NULL for a listed document that was never requested. */
  first_hit: string | null;
  automated_hits: number;
  logs_from: Day | null;
  logs_to: Day | null;
  size_bytes: number | null;
  last_modified: Day | null;
}

const ONLY_LOGGED = sql`1 AS is_logged, CAST(NULL AS bigint) AS size_bytes, CAST(NULL AS date) AS last_modified`;
const IDLE_SINCE = sql`CASE WHEN is_logged = 1 THEN CAST(COALESCE(last_use, first_hit) AS date)
  WHEN last_modified > logs_to THEN logs_to WHEN last_modified > logs_from THEN last_modified ELSE logs_from END`;

const withListed = ({ listedDocuments }: NameTables): Fragment =>
  listedDocuments
    ? sql`UNION ALL SELECT 'document', site_url, url, NULL, NULL, 0, logs_from, logs_to, is_logged, size_bytes, last_modified, 1
        FROM ${listedDocuments} WHERE kind = 'document' AND logs_to IS NOT NULL`
    : sql``;

const withIisUse = ({ iisUse, webs }: NameTables): Fragment =>
  iisUse
    ? sql`UNION ALL
        SELECT u.kind, w.site_url, ${below(sql`w.web_url`, sql`u.document_key`)}, u.last_use, u.first_hit, 0,
          w.logs_from, w.logs_to, ${ONLY_LOGGED}, u.is_sure
        FROM ${iisUse} AS u
        JOIN ${webs} AS w ON w.site_guid = u.site_guid AND w.site_text = u.site_text AND w.web_guid = u.web_guid AND w.web_text = u.web_text`
    : sql``;

/** A document that was never requested has no other names, but a web above it may have matched under one of its own. */
const belowMatchedWeb = ({ listedDocuments, webs }: NameTables, urls: Fragment): Fragment =>
  listedDocuments
    ? sql`OR url IN (
        SELECT d.url FROM ${listedDocuments} AS d ${joinPrefixes(sql`d.url`)}
        WHERE d.is_logged = 0 AND p.prefix IN (SELECT web_url FROM ${webs} WHERE web_url IN (SELECT url FROM ${urls})))`
    : sql``;

/** The rows of the view LastUse that are at the chosen places. */
export const lastUse = (
  tables: NameTables,
  allByDocument: Fragment,
  { site, matched }: PlaceFilter,
): Statement<LastUse> => sql`
  SELECT kind, site_url, url, last_use,
    COALESCE(${daysBetween(IDLE_SINCE, sql`logs_to`)}, 0) AS idle_days,
    first_hit, automated_hits, logs_from, logs_to, size_bytes, last_modified
  FROM (
    SELECT k.kind, w.site_key AS site_url, p.prefix AS url, MAX(w.last_use) AS last_use, MIN(w.first_hit) AS first_hit,
      SUM(w.automated_hits) AS automated_hits, MIN(w.logs_from) AS logs_from, MAX(w.logs_to) AS logs_to, ${ONLY_LOGGED}
    FROM ${tables.webSpellings} AS w
    JOIN (
      SELECT DISTINCT a.site_key, a.web_url, p.prefix
      FROM ${tables.webPaths} AS a ${joinPrefixes(below(sql`a.site_key`, sql`a.path`))}
    ) AS p ON p.site_key = w.site_key AND p.web_url = w.web_url
    JOIN (VALUES ('site'), ('web')) AS k (kind) ON k.kind = 'web' OR p.prefix = w.site_key
    GROUP BY k.kind, w.site_key, p.prefix
    HAVING k.kind = 'site' OR MAX(CASE WHEN p.prefix = w.web_url THEN 1 ELSE 0 END) = 1
    UNION ALL
    SELECT kind, MAX(site_url), url, MAX(last_use), MIN(first_hit), SUM(automated_hits), MIN(logs_from), MAX(logs_to),
      MAX(is_logged), MAX(size_bytes), MAX(last_modified)
    FROM (
      SELECT d.kind, w.site_url, ${below(sql`w.web_url`, sql`d.document_key`)} AS url, t.last_use, t.first_hit,
        t.automated_hits, w.logs_from, w.logs_to, ${ONLY_LOGGED}, 1 AS is_sure
      FROM (
        SELECT web_no, document_no, MAX(CASE WHEN is_automated = 0 THEN last_hit END) AS last_use, MIN(first_hit) AS first_hit,
          SUM(hit_count * is_automated) AS automated_hits
        FROM ${allByDocument} AS t
        GROUP BY web_no, document_no
      ) AS t
      JOIN ${tables.webs} AS w ON w.web_no = t.web_no
      JOIN ${documentNames(tables)} AS d ON d.document_no = t.document_no
      WHERE d.kind IN ('page', 'document')
      ${withListed(tables)}
      ${withIisUse(tables)}
    ) AS content
    GROUP BY kind, url
    HAVING MAX(is_sure) = 1
  ) AS items
  WHERE ${allOf(
    site !== undefined && sql`site_url IN (${sitesLoggedAs(tables, site)})`,
    matched && sql`${isAtMatchedUrl(sql`url`, matched)} ${belowMatchedWeb(tables, matched.urls)}`,
  )}`;

/** Idle for so many days or more. `never` is what is in the view IdleContent and has no use in any of the hits. */
export type IdleDays = number | 'never';

const isIdle = (days: IdleDays): Fragment =>
  days === 'never' ? sql`last_use IS NULL AND ${isIdle(LEAST_IDLE_DAYS)}` : sql`idle_days >= ${keyList([days])}`;

export const IDLE_ORDER = "idle_days DESC, COALESCE(size_bytes, 0) DESC, COALESCE(first_hit, '1900-01-01'), kind, url";

export const narrowLastUse = (items: Statement<LastUse>, days?: IdleDays, kind?: IdleKind): Statement<LastUse> =>
  sql`SELECT * FROM (${items}) AS i WHERE ${allOf(days !== undefined && isIdle(days), kind && sql`kind = ${kind}`)}`;

/** It sorts no NULL, which the two stores put at different ends. */
const LARGEST_FIRST = sql`COALESCE(size_bytes, 0) DESC, COALESCE(first_hit, '1900-01-01'), url`;

/** Of each kind, the `most` that have been idle longest, and as many of those with no use. `items` holds rows of `lastUse`. */
export const longestIdle = (items: Fragment, most: number): Statement<LastUse> => sql`
  SELECT * FROM (
    SELECT *,
      ROW_NUMBER() OVER (
        PARTITION BY kind ORDER BY idle_days DESC, CASE WHEN last_use IS NULL THEN 0 ELSE 1 END, ${LARGEST_FIRST}
      ) AS place,
      ROW_NUMBER() OVER (
        PARTITION BY kind, CASE WHEN last_use IS NULL THEN 0 ELSE 1 END ORDER BY idle_days DESC, ${LARGEST_FIRST}
      ) AS unused_place
    FROM ${items} AS i
    WHERE ${isIdle(LEAST_IDLE_DAYS)}
  ) AS ranked
  WHERE place <= ${most} OR (last_use IS NULL AND unused_place <= ${most})
  ORDER BY place`;

/** For each kind, how many are `known`, and in `idle_30`, `idle_never` and so on how many are idle for each period. `bytes_30` has their size. */
export function idleCounts(
  items: Fragment,
  periods: IdleDays[],
): Statement<
  { kind: IdleKind; known: number; requested: number; known_bytes: number | null } & Record<
    `${'idle' | 'bytes'}_${IdleDays}`,
    number
  >
> {
  const counts = periods.map((days) => {
    const name = days === 'never' ? sql`never` : keyList([days]);
    return sql`COUNT(CASE WHEN ${isIdle(days)} THEN 1 END) AS idle_${name},
        COALESCE(SUM(CASE WHEN ${isIdle(days)} THEN size_bytes END), 0) AS bytes_${name}`;
  });
  return sql`SELECT kind, COUNT(*) AS known, COUNT(first_hit) AS requested, SUM(size_bytes) AS known_bytes, ${joined(counts, ', ')} FROM ${items} AS i GROUP BY kind`;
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
