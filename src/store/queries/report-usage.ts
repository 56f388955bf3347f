// The figures of the usage views, for chosen hits. Each `usageBy...` gives the columns of its view, in the same order.
import type { Day } from '../../core/day.js';
import { allOf, byDialect, type Fragment, joined, keyList, type Statement, sql, verbatim } from '../statement.js';
import { type DayRange, onDays } from './report-hits.js';
import { documentNames, type NameTables, personNames } from './report-names.js';
import { below, daysBetween, ROW_COUNT } from './report-text.js';

/** Chosen hits. Each relation is a temporary table or a query in parentheses. */
export interface UsageSource {
  tables: NameTables;
  /** Rows of `numberedHits`. */
  hits: Fragment;
  /** Their tallies: see `tallyByDocument`, `tallyByWeb` and `tallyByDay`. */
  byDocument: Fragment;
  byWeb: Fragment;
  byDay: Fragment;
  /** Counts automated hits as people's. */
  includeAutomated: boolean;
}

export type UsageRow = Record<'hits' | 'automated_hits' | 'human_hits' | 'page_views' | 'people' | 'bytes', number> & {
  last_use: string | null;
};
type UsageBy<Key extends string, Value = string> = Statement<UsageRow & Record<Key, Value>>;

export type PersonDetails = Record<'display_name' | 'department', string | null>;
type UsageByPerson<Key extends string> = Statement<UsageRow & PersonDetails & Record<Key, string>>;

const DAY = sql`CAST(hit_time AS date)`;

/**
 * A tally has a row for each value of its keys, each person, and each kind of hit. People can't be added up, but they can
 * be counted from a tally, which is far smaller than the hits. `keys` maps column names to expressions.
 */
function tally(hits: Fragment, keys: Record<string, Fragment>): Fragment {
  const columns = Object.entries(keys).map(([name, value]) => sql`${value} AS ${verbatim(name)}`);
  return sql`
    SELECT ${joined(columns, ', ')}, person_no, is_automated, is_view, ${ROW_COUNT} AS hit_count,
      CAST(SUM(bytes) AS bigint) AS byte_count, MAX(hit_time) AS last_hit, MIN(hit_time) AS first_hit
    FROM ${hits} AS h
    GROUP BY ${joined(Object.values(keys), ', ')}, person_no, is_automated, is_view`;
}

export const tallyByDocument = (hits: Fragment): Fragment =>
  tally(hits, { web_no: sql`web_no`, document_no: sql`document_no` });

export const tallyByDay = (hits: Fragment): Fragment => tally(hits, { day: DAY });

export const tallyByWeb = (byDocument: Fragment): Fragment => sql`
  SELECT web_no, person_no, is_automated, is_view, CAST(SUM(hit_count) AS bigint) AS hit_count,
    CAST(SUM(byte_count) AS bigint) AS byte_count, MAX(last_hit) AS last_hit
  FROM ${byDocument} AS t
  GROUP BY web_no, person_no, is_automated, is_view`;

export const hitsOnDays = (hits: Fragment, days: DayRange): Fragment =>
  sql`(SELECT * FROM ${hits} AS h WHERE ${onDays(sql`hit_time`, days)})`;
export const tallyOnDays = (byDay: Fragment, days: DayRange): Fragment =>
  sql`(SELECT * FROM ${byDay} AS t WHERE ${onDays(sql`day`, days)})`;

/** Whether a row of the tally or the hits called `t` counts as a person's. */
const isHuman = ({ includeAutomated }: UsageSource): Fragment =>
  includeAutomated ? sql`1 = 1` : sql`t.is_automated = 0`;

/** The figures of every usage view, from a tally called `t`. */
function figures(source: UsageSource): Fragment {
  const human = isHuman(source);
  return sql`
    SUM(t.hit_count) AS hits, SUM(t.hit_count * t.is_automated) AS automated_hits,
    SUM(CASE WHEN ${human} THEN t.hit_count ELSE 0 END) AS human_hits,
    SUM(CASE WHEN ${human} THEN t.hit_count * t.is_view ELSE 0 END) AS page_views,
    COUNT(DISTINCT CASE WHEN ${human} AND t.person_no > 0 THEN t.person_no END) AS people,
    SUM(CASE WHEN ${human} THEN t.byte_count ELSE 0 END) AS bytes, MAX(CASE WHEN ${human} THEN t.last_hit END) AS last_use`;
}

/** With no hits, every sum is NULL. */
export const usageInAll = (source: UsageSource): UsageBy<'anonymous_hits', number | null> => sql`
  SELECT ${figures(source)}, SUM(CASE WHEN ${isHuman(source)} AND t.person_no = 0 THEN t.hit_count END) AS anonymous_hits
  FROM ${source.byWeb} AS t`;

/** `day` is NULL for rows of the SSIS package that have no time. */
export const usageByDay = (source: UsageSource): UsageBy<'day', Day | null> =>
  sql`SELECT day, ${figures(source)} FROM ${source.byDay} AS t GROUP BY day`;

const MONTH = byDialect({
  duckdb: sql`CAST(date_trunc('month', day) AS date)`,
  mssql: sql`CAST(DATEADD(day, 1 - DATEPART(day, day), day) AS date)`,
});

export const usageByMonth = (source: UsageSource): UsageBy<'month', Day | null> =>
  sql`SELECT month, ${figures(source)} FROM (SELECT *, ${MONTH} AS month FROM ${source.byDay} AS d) AS t GROUP BY month`;

/** 1 January 1900 was a Monday. */
const WEEKDAY = sql`${daysBetween(sql`CAST('1900-01-01' AS date)`, DAY)} % 7 + 1`;
const HOUR = byDialect({ duckdb: sql`hour(hit_time)`, mssql: sql`DATEPART(hour, hit_time)` });

export const usageByHour = (source: UsageSource): UsageBy<'weekday' | 'hour', number | null> => sql`
  SELECT weekday, hour, ${figures(source)}
  FROM (${tally(source.hits, { weekday: WEEKDAY, hour: HOUR })}) AS t
  GROUP BY weekday, hour`;

const START_OF_HOUR = byDialect({
  duckdb: sql`date_trunc('hour', t.hit_time)`,
  mssql: sql`DATEADD(hour, DATEPART(hour, t.hit_time), CAST(CAST(t.hit_time AS date) AS datetime2(0)))`,
});

/** A part of `usageByHour` that needs no tally by person. */
export const humanHitsByHour = (
  source: UsageSource,
): Statement<Record<'weekday' | 'hour' | 'human_hits', number>> => sql`
  SELECT ${WEEKDAY} AS weekday, ${HOUR} AS hour, SUM(hit_count) AS human_hits
  FROM (
    SELECT ${START_OF_HOUR} AS hit_time, ${ROW_COUNT} AS hit_count
    FROM ${source.hits} AS t
    WHERE ${isHuman(source)} AND t.hit_time IS NOT NULL
    GROUP BY ${START_OF_HOUR}
  ) AS hours
  GROUP BY ${WEEKDAY}, ${HOUR}`;

const withWebs = (source: UsageSource, tallied = source.byWeb): Fragment =>
  sql`${tallied} AS t JOIN ${source.tables.webs} AS w ON w.web_no = t.web_no`;
const NO_TEXT = sql`CAST(NULL AS nvarchar(1))`;
/** An empty directory is not joined: DuckDB has planned that as no rows at all. See `disabled_optimizers` in engine.ts. */
const peopleWithDetails = (tables: NameTables): Fragment =>
  tables.hasPeople
    ? sql`SELECT n.person_no, n.user_name, p.display_name, p.department
        FROM ${personNames(tables)} AS n LEFT JOIN ${tables.people} AS p ON p.user_name = n.user_name`
    : sql`SELECT person_no, user_name, ${NO_TEXT} AS display_name, ${NO_TEXT} AS department FROM ${personNames(tables)} AS n`;
const withWebsAndPeople = (source: UsageSource): Fragment =>
  sql`${withWebs(source)} JOIN (${peopleWithDetails(source.tables)}) AS u ON u.person_no = t.person_no`;
const PERSON_DETAILS = sql`MAX(display_name) AS display_name, MAX(department) AS department`;

export const usageBySite = (source: UsageSource): UsageBy<'site_url'> =>
  sql`SELECT site_url, ${figures(source)} FROM ${withWebs(source)} GROUP BY site_url`;

export const usageByWeb = (source: UsageSource): UsageBy<'site_url' | 'web_url'> =>
  sql`SELECT site_url, web_url, ${figures(source)} FROM ${withWebs(source)} GROUP BY site_url, web_url`;

export const usageByDocument = (source: UsageSource): UsageBy<'site_url' | 'url' | 'kind'> => sql`
  SELECT site_url, ${below(sql`web_url`, sql`document_key`)} AS url, kind, ${figures(source)}
  FROM ${withWebs(source, source.byDocument)}
  JOIN ${documentNames(source.tables)} AS d ON d.document_no = t.document_no
  GROUP BY site_url, ${below(sql`web_url`, sql`document_key`)}, kind`;

export const usageByUser = (source: UsageSource): UsageByPerson<'user_name'> => sql`
  SELECT user_name, COUNT(DISTINCT CASE WHEN ${isHuman(source)} THEN site_url END) AS sites, ${figures(source)}, ${PERSON_DETAILS}
  FROM ${withWebsAndPeople(source)}
  GROUP BY user_name`;

export const usageBySiteAndUser = (source: UsageSource): UsageByPerson<'site_url' | 'user_name'> =>
  sql`SELECT site_url, user_name, ${figures(source)}, ${PERSON_DETAILS} FROM ${withWebsAndPeople(source)} GROUP BY site_url, user_name`;

export const usageByDepartment = (source: UsageSource): UsageBy<'department'> => sql`
  SELECT COALESCE(department, '') AS department, ${figures(source)}
  FROM ${withWebsAndPeople(source)}
  GROUP BY COALESCE(department, '')`;

export const usageByReferrer = (
  source: UsageSource,
): Statement<UsageRow & { referrer: string; is_inside: number }> => sql`
  SELECT referrer, is_inside, ${figures(source)}
  FROM (${tally(sql`(SELECT * FROM ${source.hits} AS h WHERE referrer_no > 0)`, { referrer_no: sql`referrer_no` })}) AS t
  JOIN (
    SELECT referrer_no, referrer, MAX(is_inside) AS is_inside FROM ${source.tables.referrers} GROUP BY referrer_no, referrer
  ) AS r ON r.referrer_no = t.referrer_no
  GROUP BY referrer, is_inside`;

export const usageBySearch = (source: UsageSource): UsageBy<'search_term'> => sql`
  SELECT search_term, ${figures(source)}
  FROM (${tally(sql`(SELECT * FROM ${source.hits} AS h WHERE search_no > 0)`, { search_no: sql`search_no` })}) AS t
  JOIN (SELECT DISTINCT search_no, search_term FROM ${source.tables.searches}) AS s ON s.search_no = t.search_no
  GROUP BY search_term`;

const joinAgentNames = ({ tables }: UsageSource): Fragment =>
  sql`JOIN (SELECT DISTINCT agent_no, user_agent FROM ${tables.agents}) AS a ON a.agent_no = t.agent_no`;

export const usageByAgent = (source: UsageSource): UsageBy<'user_agent'> => sql`
  SELECT user_agent, ${figures(source)}
  FROM (${tally(source.hits, { agent_no: sql`agent_no` })}) AS t ${joinAgentNames(source)}
  GROUP BY user_agent`;

const PAGE_VIEWS = sql`SUM(CAST(is_view AS bigint))`;

/** A part of `usageByAgent` that needs no tally by person. */
export const humanHitsByAgent = (
  source: UsageSource,
): Statement<{ user_agent: string; human_hits: number; page_views: number }> => sql`
  SELECT user_agent, human_hits, page_views
  FROM (
    SELECT agent_no, ${ROW_COUNT} AS human_hits, ${PAGE_VIEWS} AS page_views
    FROM ${source.hits} AS t WHERE ${isHuman(source)} GROUP BY agent_no
  ) AS t ${joinAgentNames(source)}`;

/** Page views of each site collection in steps of `stepDays`. Step 0 ends on `lastDay`, and step 1 before that. */
export function pageViewsBySiteAndStep(
  source: UsageSource,
  lastDay: Day,
  stepDays: number,
): Statement<{ site_url: string; step: number; page_views: number }> {
  const daysAgo = daysBetween(sql`day`, sql`CAST(${lastDay} AS date)`);
  return sql`
    SELECT site_url, step, SUM(views) AS page_views
    FROM (
      SELECT web_no, views, CAST(FLOOR(${daysAgo} / ${keyList([stepDays])}) AS int) AS step
      FROM (
        SELECT web_no, ${DAY} AS day, ${ROW_COUNT} AS views
        FROM ${source.hits} AS t
        WHERE ${isHuman(source)} AND is_view = 1 AND hit_time IS NOT NULL
        GROUP BY web_no, ${DAY}
      ) AS days
    ) AS t
    JOIN ${source.tables.webs} AS w ON w.web_no = t.web_no
    GROUP BY site_url, step`;
}

/**
 * Two periods of `days` days each, from `firstDay` on. `leftOut` holds places within a period, counted from 0, whose day
 * is left out of both.
 */
export function usageInTwoPeriods(
  source: UsageSource,
  firstDay: Day,
  days: number,
  leftOut: number[],
): UsageBy<'is_later', number> {
  const length = keyList([days]);
  return sql`
    SELECT is_later, ${figures(source)}
    FROM (
      SELECT *, CASE WHEN day_no < ${length} THEN 0 ELSE 1 END AS is_later
      FROM (SELECT *, ${daysBetween(sql`CAST(${firstDay} AS date)`, sql`day`)} AS day_no FROM ${source.byDay} AS d) AS numbered
      WHERE ${allOf(
        sql`day_no >= 0 AND day_no < 2 * ${length}`,
        leftOut.length > 0 && sql`day_no % ${length} NOT IN (${keyList(leftOut)})`,
      )}
    ) AS t
    GROUP BY is_later`;
}

export interface Ranking<Row> {
  usage: Statement<Row>;
  name: keyof Row & string;
  measure: 'human_hits' | 'page_views';
  /** Each value of this column, such as a kind, has a list of its own. */
  listBy?: keyof Row & string;
  /** Each value of this column, such as a site, has its own top rows within a list. */
  groupBy?: keyof Row & string;
  only?: Fragment;
}

export type Ranked = Record<'place' | 'total' | 'group_place' | 'group_total', number> & { name: string };

/** The rows with people's hits that are among the first `most` of their list, or the first `mostOfGroup` of their group. */
export function topRows<Row extends UsageRow>(
  { usage, name, measure, listBy, groupBy, only }: Ranking<Row>,
  most: number,
  mostOfGroup: number,
): Statement<Row & Ranked> {
  const partition = (...columns: (string | undefined)[]): Fragment => {
    const given = columns.filter((column) => column !== undefined);
    return verbatim(given.length > 0 ? `PARTITION BY ${given.join(', ')}` : '');
  };
  const order = verbatim(`ORDER BY ${measure} DESC, last_use DESC, ${name}`);
  const inList = sql`ROW_NUMBER() OVER (${partition(listBy)} ${order}) AS place, COUNT(*) OVER (${partition(listBy)}) AS total`;
  const inGroup = groupBy
    ? sql`ROW_NUMBER() OVER (${partition(listBy, groupBy)} ${order}) AS group_place,
        COUNT(*) OVER (${partition(listBy, groupBy)}) AS group_total`
    : sql`1 AS group_place, 0 AS group_total`;
  return sql`
    SELECT * FROM (
      SELECT u.*, ${verbatim(name)} AS name, ${inList}, ${inGroup}
      FROM (${usage}) AS u
      WHERE ${allOf(sql`human_hits > 0`, only)}
    ) AS ranked
    WHERE place <= ${most} OR group_place <= ${mostOfGroup}
    ORDER BY place`;
}

/** `order` is column names of our own. */
export const inOrder = <Row>(rows: Statement<Row>, order: string): Statement<Row> =>
  sql`SELECT * FROM (${rows}) AS u ORDER BY ${verbatim(order)}`;
