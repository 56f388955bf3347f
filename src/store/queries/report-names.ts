// Each different value in the hits, with a number and with what it stands for. The report keeps these in temporary tables.
// It then groups the hits by small numbers, and joins the names to the few rows that result.
import type { Day } from '../../core/day.js';
import { allOf, byDialect, type Fragment, joined, type Statement, sql, verbatim } from '../statement.js';
import { below, concatenated, joinPrefixes, keyOf } from './report-text.js';

/** The temporary tables. Each is filled by the query of this file that has its name. */
export type NameTables = Record<
  'webSpellings' | 'webs' | 'documents' | 'users' | 'agents' | 'referrers' | 'searches' | 'people',
  Fragment
> & {
  /** Every `path` of each `web_url`, perhaps more than once. See report-web-paths.ts. */
  webPaths: Fragment;
  /** Whether a directory is imported. Without one, `people` is empty. */
  hasPeople: boolean;
  /** The view of the imported documents, if there are any. */
  listedDocuments?: Fragment;
  /** The view MigrationPlan. */
  plan: Fragment;
} & HitViews;

/** Where the hits are read from. With no IIS rows, the views that cost least. */
export interface HitViews {
  loggedHits: Fragment;
  /** The view internal.iis_use, if there are IIS rows. */
  iisUse?: Fragment;
}

const TEXTS = ['document', 'user', 'agent', 'referrer', 'search'] as const;
type Text = (typeof TEXTS)[number];

const textRows = TEXTS.map((name) => ({ field: verbatim(`'${name}'`), column: verbatim(`${name}_text`) }));

/** A path that was asked for with a method such as PROPFIND is also a document of its own, of the kind `service`. */
const SERVICE_TEXTS = sql`UNION ALL SELECT 'service', document_text FROM internal.iis_hits WHERE is_service = 1 GROUP BY document_text`;

const TEXT_COLUMNS = joined(
  textRows.map(({ column }) => column),
  ', ',
);
const textsOfAllColumns = (hits: Fragment): Fragment => sql`
  SELECT CASE ${joined(
    textRows.map(({ field, column }) => sql`WHEN GROUPING(${column}) = 0 THEN ${field}`),
    ' ',
  )} END AS field,
    COALESCE(${TEXT_COLUMNS}) AS logged_text
  FROM ${hits} GROUP BY GROUPING SETS (${TEXT_COLUMNS})`;

/**
 * DuckDB reads the usage logs one column at a time. One pass serves all five where it must first place each IIS request,
 * and on SQL Server, which reads whole rows.
 */
export const distinctTexts = ({ loggedHits, iisUse }: HitViews): Fragment =>
  sql`${byDialect({
    duckdb: iisUse
      ? textsOfAllColumns(loggedHits)
      : joined(
          textRows.map(
            ({ field, column }) =>
              sql`SELECT ${field} AS field, ${column} AS logged_text FROM ${loggedHits} GROUP BY ${column}`,
          ),
          ' UNION ALL ',
        ),
    mssql: sql`SELECT DISTINCT t.field, t.logged_text FROM ${loggedHits} CROSS APPLY (VALUES ${joined(
      textRows.map(({ field, column }) => sql`(${field}, CAST(${column} AS nvarchar(max)))`),
      ', ',
    )}) AS t (field, logged_text)`,
  })} ${iisUse ? SERVICE_TEXTS : sql``}`;

const keyed = (texts: Fragment, field: Text, key: Fragment): Fragment =>
  sql`(SELECT logged_text, ${key} AS text_key FROM ${texts} WHERE field = ${verbatim(`'${field}'`)}) AS keyed`;
const LOGGED_TEXT = sql`logged_text`;
const KEY_NUMBER = sql`CAST(DENSE_RANK() OVER (ORDER BY text_key) AS int)`;

const LOGGED_WEBS = sql`internal.logged_webs`;
/** The same where there are no IIS rows. DuckDB would take longer to plan the view's IIS half than to read a small farm's hits. */
const WEBS_OF_USAGE_LOGS = byDialect({
  duckdb: sql`(
    WITH no_hits AS (SELECT *, 1 AS is_counted, 1 AS is_sure FROM internal.usage_hits WHERE false)
    FROM internal.logged_webs_of('no_hits')
  )`,
  mssql: LOGGED_WEBS,
});

/** `web_no` stands for one way of logging a web. It has a row here for each web application that logged it so. */
export const webSpellings = ({ iisUse }: HitViews): Fragment => sql`
  SELECT *, CAST(DENSE_RANK() OVER (ORDER BY site_guid, site_text, web_guid, web_text) AS int) AS web_no
  FROM ${iisUse ? LOGGED_WEBS : WEBS_OF_USAGE_LOGS}`;

export const webs = (spellings: Fragment): Fragment => sql`
  SELECT DISTINCT web_no, site_guid, site_text, web_guid, web_text, site_key AS site_url, web_url,
    ${below(sql`logged_site`, sql`logged_web`)} AS logged_url, logs_from, logs_to
  FROM ${spellings}`;

export const documents = (texts: Fragment): Fragment => sql`
  SELECT logged_text, is_service, CAST(DENSE_RANK() OVER (ORDER BY document_key, kind) AS int) AS document_no, document_key, kind
  FROM (
    SELECT logged_text, is_service, text_key AS document_key,
      CASE is_service WHEN 1 THEN 'service' ELSE internal.kind_of(text_key) END AS kind
    FROM (
      SELECT logged_text, CASE field WHEN 'service' THEN 1 ELSE 0 END AS is_service, ${keyOf('path_key', LOGGED_TEXT)} AS text_key
      FROM ${texts} WHERE field IN ('document', 'service')
    ) AS keyed
  ) AS kinds`;

/** `person_no` is 0 for anonymous hits. */
export const users = (texts: Fragment): Fragment => sql`
  SELECT logged_text, CASE WHEN text_key = '' THEN 0 ELSE ${KEY_NUMBER} END AS person_no, text_key AS user_name,
    internal.is_automated_user(text_key) AS is_automated
  FROM ${keyed(texts, 'user', keyOf('person_key', LOGGED_TEXT))}`;

/** The directory's entry for each login. The view reads the hits, so with no directory its empty table stands in. */
export const people = (isImported: boolean): Fragment =>
  isImported
    ? sql`SELECT user_name, login_key, display_name, department, mail FROM internal.people`
    : sql`SELECT login_key AS user_name, login_key, display_name, department, mail FROM internal.inventory_people`;

const TRIMMED = byDialect({ duckdb: sql`rtrim(logged_text, ' ')`, mssql: sql`RTRIM(logged_text)` });

export const agents = (texts: Fragment): Fragment => sql`
  SELECT logged_text, ${KEY_NUMBER} AS agent_no, text_key AS user_agent, internal.is_automated_agent(text_key) AS is_automated
  FROM ${keyed(texts, 'agent', TRIMMED)}`;

export const searches = (texts: Fragment): Fragment => sql`
  SELECT logged_text, CASE WHEN text_key = '' THEN 0 ELSE ${KEY_NUMBER} END AS search_no, text_key AS search_term
  FROM ${keyed(texts, 'search', keyOf('search_key', LOGGED_TEXT))}`;

/** Every URL that a web has had, also by a rename of a web above it. */
export const webUrls = ({ webPaths, webSpellings }: NameTables): Fragment => sql`
  SELECT DISTINCT ${below(sql`s.logged_site`, sql`w.path`)} AS alias, w.web_url
  FROM ${webPaths} AS w
  JOIN (SELECT DISTINCT site_key, logged_site FROM ${webSpellings}) AS s ON s.site_key = w.site_key`;

/** Each name of a web's site collection, with each path that the web was logged under. */
const webAliases = (spellings: Fragment): Fragment => sql`
  SELECT ${below(sql`s.logged_site`, sql`w.logged_web`)} AS alias, w.web_url, MAX(w.last_hit) AS last_hit
  FROM ${spellings} AS w
  JOIN (SELECT DISTINCT site_key, logged_site FROM ${spellings}) AS s ON s.site_key = w.site_key
  GROUP BY s.logged_site, w.logged_web, w.web_url`;

const ALIAS_LENGTH = byDialect({ duckdb: sql`length(a.alias)`, mssql: sql`LEN(a.alias)` });

/** As the view internal.referrer_names. `referrer_no` is 0 for hits with no referrer. */
export const referrers = (texts: Fragment, spellings: Fragment): Fragment => sql`
  SELECT logged_text, CASE WHEN text_key = '' THEN 0 ELSE ${KEY_NUMBER} END AS referrer_no, text_key AS referrer,
    CASE WHEN farm.host IS NULL THEN 0 ELSE 1 END AS is_inside
  FROM (
    SELECT r.logged_text, r.host, CASE WHEN a.alias IS NULL THEN r.text_key ELSE ${concatenated(sql`a.web_url`, sql`p.rest`)} END AS text_key,
      ROW_NUMBER() OVER (
        PARTITION BY r.logged_text ORDER BY COALESCE(${ALIAS_LENGTH}, -1) DESC, a.last_hit DESC, a.web_url
      ) AS place
    FROM (
      SELECT logged_text, text_key, ${keyOf('host_of', sql`text_key`)} AS host
      FROM ${keyed(texts, 'referrer', keyOf('url_key', LOGGED_TEXT))}
    ) AS r
    ${joinPrefixes(sql`r.text_key`)}
    LEFT JOIN (${webAliases(spellings)}) AS a ON a.alias = p.prefix AND a.alias <> ''
  ) AS candidates
  LEFT JOIN (SELECT DISTINCT ${keyOf('host_of', sql`logged_site`)} AS host FROM ${spellings}) AS farm ON farm.host = candidates.host
  WHERE place = 1`;

/** A row for each number. The tables themselves have one for each spelling. */
export const documentNames = ({ documents }: NameTables): Fragment =>
  sql`(SELECT DISTINCT document_no, document_key, kind FROM ${documents})`;
export const personNames = ({ users }: NameTables): Fragment =>
  sql`(SELECT DISTINCT person_no, user_name FROM ${users})`;

export const daysWithHits = ({ webSpellings }: NameTables): Statement<Record<'first_day' | 'last_day', Day | null>> =>
  sql`SELECT CAST(MIN(first_hit) AS date) AS first_day, CAST(MAX(last_hit) AS date) AS last_day FROM ${webSpellings}`;

export const everyPerson = (tables: NameTables): Statement<{ user_name: string }> =>
  sql`SELECT user_name FROM ${personNames(tables)} AS u`;

export const everyOwner: Statement<{ user_name: string }> = sql`
  SELECT owner_key AS user_name FROM internal.inventory_sites WHERE owner_key IS NOT NULL
  UNION SELECT secondary_owner_key FROM internal.inventory_sites WHERE secondary_owner_key IS NOT NULL`;

export interface ListedPerson {
  /** With the domain that the logs have, if they have one. */
  user_name: string;
  display_name: string | null;
  mail: string | null;
}

/** The whole directory, also those who made no hit. */
export const everyListedPerson = (tables: NameTables): Statement<ListedPerson> => sql`
  SELECT COALESCE(p.user_name, i.login_key) AS user_name, i.display_name, i.mail
  FROM internal.inventory_people AS i LEFT JOIN ${tables.people} AS p ON p.login_key = i.login_key`;

export const everyLoggedWebUrl = ({ webs }: NameTables): Statement<{ logged_url: string }> =>
  sql`SELECT logged_url FROM ${webs} UNION SELECT url_key FROM internal.inventory_sites`;

export interface LoggedSite {
  site_url: string;
  web_application: string | null;
  /** The last day with hits in any web application that has held the site. */
  logs_to: Day | null;
}

/** `only` is a condition on `web_no`. */
export const loggedSites = ({ webSpellings }: NameTables, only?: Fragment): Statement<LoggedSite> =>
  sql`SELECT DISTINCT site_key AS site_url, web_application, logs_to FROM ${webSpellings} WHERE ${allOf(only)}`;
