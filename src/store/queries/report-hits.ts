// The hits that a report or an export is about: its filters, and the hits that pass them.
import { addDays, type Day } from '../../core/day.js';
import { allOf, type Fragment, joined, type Statement, sql } from '../statement.js';
import { documentNames, type NameTables, webUrls } from './report-names.js';
import { below, concatenated, keyOf } from './report-text.js';

export interface DayRange {
  from?: Day;
  to?: Day;
}

/** Which site collections, webs and documents are chosen. With neither part, all are. */
export interface PlaceFilter {
  /** The key of a URL under which a site collection was logged. */
  site?: string;
  /** Two temporary tables, filled by `matchingUrls` and `contentAt`, and the requirements that the first was given. */
  matched?: { urls: Fragment; content: Fragment; requirements: string[][] };
}

export interface HitFilter extends DayRange, PlaceFilter {
  /** For LIKE. The person's key must match one of them. */
  userPatterns?: string[];
  /** A further condition on the `web_no`, `document_no` and `person_no` of hits that are called `x`. */
  only?: Fragment;
}

export const onDays = (time: Fragment, { from, to }: DayRange): Fragment =>
  allOf(
    from !== undefined && sql`${time} >= CAST(${from} AS date)`,
    to !== undefined && sql`${time} < CAST(${addDays(to, 1)} AS date)`,
  );

/** The names that site collections are shown under, for those that were ever logged under this one. */
export const sitesLoggedAs = ({ webSpellings }: NameTables, site: string): Statement<{ site_key: string }> =>
  sql`SELECT DISTINCT site_key FROM ${webSpellings} WHERE logged_site = ${site}`;

const websOfSite = (tables: NameTables, site: string): Fragment =>
  sql`SELECT web_no FROM ${tables.webs} WHERE site_url IN (${sitesLoggedAs(tables, site)})`;

/** For rows that have a `web_no` and a `document_no`, and are called `x`. */
export const atPlaces = (tables: NameTables, { site, matched }: PlaceFilter): Fragment =>
  allOf(
    site !== undefined && sql`x.web_no IN (${websOfSite(tables, site)})`,
    matched &&
      sql`EXISTS (SELECT 1 FROM ${matched.content} AS c WHERE c.web_no = x.web_no AND c.document_no = x.document_no)`,
  );

/** A condition on hits that are called `x`: their web has had one of these URLs. */
export function inWebsKnownAs(tables: NameTables, urls: string[]): Fragment {
  const list = joined(
    urls.map((url) => sql`${url}`),
    ', ',
  );
  return sql`x.web_no IN (
    SELECT w.web_no FROM ${tables.webs} AS w JOIN (${webUrls(tables)}) AS a ON a.web_url = w.web_url WHERE a.alias IN (${list})
  )`;
}

/** A condition on `web_no`: the webs that the filter leaves some hits of. */
export const inChosenWebs = (tables: NameTables, { site, matched }: PlaceFilter): Fragment =>
  allOf(
    site !== undefined && sql`web_no IN (${websOfSite(tables, site)})`,
    matched && sql`web_no IN (SELECT web_no FROM ${matched.content})`,
  );

const isUser = (patterns: string[]): Fragment =>
  sql`(${joined(
    patterns.map((pattern) => sql`u.user_name LIKE ${pattern} ESCAPE '!'`),
    ' OR ',
  )})`;

/** Each hit that passes the filter, with the numbers of its names, and with `columns` of `h`, `u` and so on. */
function chosenHits(tables: NameTables, filter: HitFilter, columns: Fragment, moreJoins: Fragment = sql``): Fragment {
  return sql`(
    SELECT ${columns}, w.web_no, d.document_no, u.person_no, CASE WHEN u.is_automated + a.is_automated > 0 THEN 1 ELSE 0 END AS is_automated
    FROM ${tables.loggedHits} AS h
    JOIN ${tables.webs} AS w
      ON w.site_guid = h.site_guid AND w.site_text = h.site_text AND w.web_guid = h.web_guid AND w.web_text = h.web_text
    JOIN (
      SELECT logged_text, is_service, document_no, CASE WHEN kind IN ('page', 'document') THEN 1 ELSE 0 END AS is_viewable
      FROM ${tables.documents}
    ) AS d ON d.logged_text = h.document_text AND d.is_service = h.is_service
    JOIN ${tables.users} AS u ON u.logged_text = h.user_text
    JOIN ${tables.agents} AS a ON a.logged_text = h.agent_text
    ${moreJoins}
    WHERE ${allOf(onDays(sql`h.hit_time`, filter), filter.userPatterns !== undefined && isUser(filter.userPatterns))}
  ) AS x
  WHERE ${allOf(atPlaces(tables, filter), filter.only)}`;
}

/** The narrow rows that every figure is added up from. `is_view` is 1 where a person's hit would be a page view. */
export const numberedHits = (tables: NameTables, filter: HitFilter): Fragment => sql`
  SELECT hit_time, bytes, web_no, document_no, person_no, agent_no, referrer_no, search_no,
    CAST(is_automated AS smallint) AS is_automated, CAST(is_view AS smallint) AS is_view
  FROM ${chosenHits(
    tables,
    filter,
    sql`h.hit_time, COALESCE(h.bytes, 0) AS bytes, a.agent_no, r.referrer_no, s.search_no,
      d.is_viewable * (1 - h.is_range) AS is_view`,
    sql`JOIN ${tables.referrers} AS r ON r.logged_text = h.referrer_text
      JOIN ${tables.searches} AS s ON s.logged_text = h.search_text`,
  )}`;

/** Those of some rows of `numberedHits` that pass the filter. */
export const filteredHits = (tables: NameTables, hits: Fragment, filter: HitFilter): Fragment => sql`
  SELECT * FROM ${hits} AS x
  WHERE ${allOf(
    onDays(sql`x.hit_time`, filter),
    atPlaces(tables, filter),
    filter.userPatterns !== undefined &&
      sql`x.person_no IN (SELECT person_no FROM ${tables.users} AS u WHERE ${isUser(filter.userPatterns)})`,
    filter.only,
  )}`;

/** The columns of `Hits` as logged, with `is_automated`, `source` and `client_ip`. With `byPerson`, `user_name` is the person's key instead. */
export const wholeHits = (tables: NameTables, filter: HitFilter, byPerson = false): Statement => sql`
  SELECT hit_time, site_id, site_url, web, document, full_url, user_name, referrer, query_string, user_agent, command,
    web_id, status, bytes, server, file_id, file_offset, is_automated, source, client_ip
  FROM ${chosenHits(
    tables,
    filter,
    sql`h.hit_time, h.site_id, h.site_url, h.web, h.document, h.full_url, ${byPerson ? sql`u.user_name` : sql`h.user_name`},
      h.referrer, h.query_string, h.user_agent, h.command, h.web_id, h.status, h.bytes, h.server, h.file_id, h.file_offset,
      h.source, h.client_ip`,
  )}`;

/** Each path that was requested in a web, with the URL that it is shown under. */
export const requestedContent = (tables: NameTables, hits: Fragment): Fragment => sql`
  SELECT c.web_no, c.document_no, w.web_url, d.document_key, ${below(sql`w.web_url`, sql`d.document_key`)} AS url
  FROM (SELECT DISTINCT web_no, document_no FROM ${hits} AS h) AS c
  JOIN ${tables.webs} AS w ON w.web_no = c.web_no
  JOIN ${documentNames(tables)} AS d ON d.document_no = c.document_no`;

/** IIS logs a space as a plus, so a name from its logs may have either. A pattern with a plus takes the two for the same. */
export function isUrlLike(url: Fragment, pattern: string): Fragment {
  const name = pattern.includes('+') ? sql`REPLACE(${url}, '+', ' ')` : url;
  return sql`${name} LIKE ${pattern.replaceAll('+', ' ')} ESCAPE '!'`;
}

/**
 * The shown URLs of the site collections, webs and content that meet every requirement under some name of theirs. A
 * requirement is a list of LIKE patterns, one of which must match the name with a slash at each end.
 */
export function matchingUrls(tables: NameTables, content: Fragment, requirements: string[][]): Fragment {
  const name = concatenated(sql`'/'`, sql`alias`, sql`'/'`);
  const isMet = (patterns: string[]): Fragment => {
    const matches = patterns.map((pattern) => isUrlLike(name, pattern));
    return sql`MAX(CASE WHEN ${joined(matches, ' OR ')} THEN 1 ELSE 0 END) = 1`;
  };
  return sql`
    SELECT url FROM (
      SELECT c.url, ${below(sql`a.alias`, sql`c.document_key`)} AS alias
      FROM ${content} AS c JOIN (${webUrls(tables)}) AS a ON a.web_url = c.web_url
      UNION ALL SELECT web_url, alias FROM (${webUrls(tables)}) AS a
      UNION ALL SELECT site_key, logged_site FROM ${tables.webSpellings}
    ) AS aliases
    GROUP BY url
    HAVING ${allOf(...requirements.map(isMet))}`;
}

/** For a URL that may come from an inventory. The logs lack such a one, so it is itself held against the requirements. */
export function isAtMatchedUrl(url: Fragment, { urls, requirements }: NonNullable<PlaceFilter['matched']>): Fragment {
  const name = concatenated(sql`'/'`, url, sql`'/'`);
  const isMet = (patterns: string[]): Fragment =>
    joined(
      patterns.map((pattern) => isUrlLike(name, pattern)),
      ' OR ',
    );
  return sql`${url} IN (SELECT url FROM ${urls}) OR ${allOf(...requirements.map(isMet))}`;
}

export const contentAt = (content: Fragment, urls: Fragment): Fragment =>
  sql`SELECT web_no, document_no, document_key FROM ${content} WHERE url IN (SELECT url FROM ${urls})`;

/** The first names of a list that has `total`. */
export type MatchedNames = Statement<{ name: string; total: number }>;
const LISTED_NAMES = sql`10`;

const firstNames = (names: Fragment): MatchedNames => sql`
  SELECT name, COUNT(*) OVER () AS total FROM (${names}) AS matched
  ORDER BY name OFFSET 0 ROWS FETCH NEXT ${LISTED_NAMES} ROWS ONLY`;

export const matchedLogins = ({ users }: NameTables, patterns: string[], except?: string[]): MatchedNames =>
  firstNames(
    sql`SELECT DISTINCT ${keyOf('folded', sql`logged_text`)} AS name FROM ${users} AS u WHERE ${allOf(isUser(patterns), except && sql`NOT ${isUser(except)}`)}`,
  );

export const matchedSites = (tables: NameTables, filter: PlaceFilter): MatchedNames =>
  firstNames(
    sql`SELECT DISTINCT logged_site AS name FROM ${tables.webSpellings} WHERE ${inChosenWebs(tables, filter)}`,
  );

export const matchedWebs = (tables: NameTables, filter: PlaceFilter): MatchedNames =>
  firstNames(sql`SELECT DISTINCT logged_url AS name FROM ${tables.webs} WHERE ${inChosenWebs(tables, filter)}`);

export const matchedContent = (tables: NameTables, content: Fragment, { site }: PlaceFilter): MatchedNames =>
  firstNames(sql`
    SELECT DISTINCT ${below(sql`w.logged_url`, sql`x.document_key`)} AS name
    FROM ${content} AS x JOIN ${tables.webs} AS w ON w.web_no = x.web_no
    WHERE ${atPlaces(tables, { site })}`);
