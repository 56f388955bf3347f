// How much, when, what and who.
import { addDays, DAY_MS, type Day, dayStart } from '../core/day.js';
import { query } from '../store/sql.js';
import type { Names } from './anonymizer.js';
import type { Scope } from './scope.js';
import type { Comparison, Entry, Figures, Period, SiteDetail, Top, Usage } from './types.js';

export const MOST_ROWS = 1000;
/** The sites share these, so that the page of a large farm is no larger than that of a small one. */
const ROWS_OF_ALL_SITES = 3000;
const POINTS_OF_ALL_SITES = 40_000;

type Sums = Partial<
  Record<'hits' | 'automated_hits' | 'human_hits' | 'page_views' | 'people' | 'bytes', number | null>
>;
type Ranked = Sums & { name: string; site_url: string; last_use: string | null } & Record<
    'place' | 'total' | 'group_place' | 'group_total',
    number
  >;

function usageOf(row: Sums = {}): Usage {
  return {
    hits: Number(row.hits ?? 0),
    automatedHits: Number(row.automated_hits ?? 0),
    humanHits: Number(row.human_hits ?? 0),
    pageViews: Number(row.page_views ?? 0),
    people: Number(row.people ?? 0),
    bytes: Number(row.bytes ?? 0),
  };
}

export function daysIn({ from, to }: Period): number {
  return (dayStart(to) - dayStart(from)) / DAY_MS + 1;
}

export async function totalUsage(scope: Scope): Promise<Figures['usage']> {
  const [row] = await scope.rows<Sums & { anonymous_hits: number | null }>(query('report-totals'));
  return { ...usageOf(row), anonymousHits: row.anonymous_hits ?? 0 };
}

export async function usageByTime(scope: Scope): Promise<Pick<Figures, 'days' | 'hours'>> {
  const days = await scope.rows<Sums & { day: Day }>(
    'SELECT * FROM DailyUsage AS u WHERE day IS NOT NULL ORDER BY day',
  );
  const hours = Array.from({ length: 7 }, () => Array<number>(24).fill(0));
  const cells = await scope.rows<Record<'weekday' | 'hour' | 'human_hits', number>>(
    'SELECT weekday, hour, human_hits FROM HourlyUsage AS u WHERE hour IS NOT NULL',
  );
  for (const { weekday, hour, human_hits } of cells) hours[weekday - 1][hour] = human_hits;
  return { days: days.map((row) => ({ day: row.day, ...usageOf(row) })), hours };
}

/**
 * The whole period when there are hits that far back before it. Otherwise its last four weeks, or as many whole weeks
 * as can be set against as many before: a part of a week would weigh working days against a weekend.
 */
export function daysToCompare(period: Period, firstDay: Day): number {
  const held = daysIn({ from: firstDay, to: period.to });
  if (held >= 2 * daysIn(period)) return daysIn(period);
  const most = Math.min(28, Math.floor(held / 2));
  return most < 7 ? most : most - (most % 7);
}

export async function compare(scope: Scope, period: Period, firstDay: Day): Promise<Comparison | null> {
  const days = daysToCompare(period, firstDay);
  if (days === 0) return null;
  const [from, middle] = [addDays(period.to, 1 - 2 * days), addDays(period.to, 1 - days)];
  const rows = await scope
    .during(from, period.to)
    .rows<Sums & { is_later: number }>(query('report-periods'), { middle_day: middle });
  return {
    days,
    current: { from: middle, to: period.to, ...usageOf(rows.find((row) => row.is_later === 1)) },
    before: { from, to: addDays(middle, -1), ...usageOf(rows.find((row) => row.is_later === 0)) },
  };
}

/** What fills the gaps of report-top.sql. */
interface List {
  view: string;
  name: string;
  only?: string;
  measure?: 'human_hits' | 'page_views';
}

const LISTS = {
  sites: { view: 'SiteUsage', name: 'site_url', measure: 'page_views' },
  webs: { view: 'WebUsage', name: 'web_url', measure: 'page_views' },
  pages: { view: 'DocumentUsage', name: 'url', only: "kind = 'page'" },
  documents: { view: 'DocumentUsage', name: 'url', only: "kind = 'document'" },
  users: { view: 'UserUsage', name: 'user_name', only: "user_name <> ''", measure: 'page_views' },
  siteUsers: { view: 'SiteUserUsage', name: 'user_name', only: "user_name <> ''", measure: 'page_views' },
  referrers: { view: 'ReferrerUsage', name: 'referrer', measure: 'page_views' },
  searchTerms: { view: 'SearchUsage', name: 'search_term' },
} satisfies Record<string, List>;

/** The top rows of a list, and the top `mostOfGroup` for each value of the column `group`. */
async function rank(scope: Scope, names: Names, list: List, group?: string, mostOfGroup = 0) {
  const gaps: Record<string, string> = {
    measure: 'human_hits',
    ...list,
    only: `human_hits > 0 AND ${list.only ?? '1 = 1'}`,
    group: group ?? 'CASE WHEN hits > 0 THEN 1 END',
  };
  const sql = query('report-top').replace(/\{(\w+)\}/g, (_, gap: string) => gaps[gap]);
  const rows = await scope.rows<Ranked & Record<string, unknown>>(sql, { most: MOST_ROWS, most_of_group: mostOfGroup });
  const entry = (row: Ranked): Entry => ({
    name: list.name === 'user_name' ? names.user(row.name) : names.text(row.name),
    ...usageOf(row),
    lastUse: row.last_use,
  });
  const groups = new Map<unknown, Ranked[]>();
  for (const row of rows.filter(({ group_place }) => group_place <= mostOfGroup)) {
    const key = row[group ?? ''];
    if (!groups.get(key)?.push(row)) groups.set(key, [row]);
  }
  const first = rows.filter(({ place }) => place <= MOST_ROWS);
  return {
    keys: first.map(({ name }) => name),
    top: { total: rows[0]?.total ?? 0, rows: first.map(entry) },
    of(key: unknown): Top<Entry> {
      const own = groups.get(key) ?? [];
      return { total: own[0]?.group_total ?? 0, rows: own.map(entry) };
    },
  };
}

async function trendsOf(scope: Scope, sites: string[], period: Period | null) {
  const days = period ? daysIn(period) : 0;
  const points = Math.min(180, Math.floor(POINTS_OF_ALL_SITES / Math.max(1, sites.length)));
  const trendDays = days <= points ? 1 : Math.min(days, 7 * Math.ceil(days / points / 7));
  // Only whole steps: a shorter first one would look like a rise.
  const length = Math.floor(days / trendDays);
  const trends = new Map(sites.map((site) => [site, Array<number>(length).fill(0)]));
  if (!period) return { trends, trendDays };
  const steps = new Map<Day, number>();
  for (let ago = 0; ago < length * trendDays; ago++) {
    steps.set(addDays(period.to, -ago), length - 1 - Math.floor(ago / trendDays));
  }
  for await (const page of (await scope.select(query('report-site-trends'))).pages) {
    for (const [site, day, pageViews] of page as [string, Day, number][]) {
      const [trend, step] = [trends.get(site), steps.get(day)];
      if (trend && step !== undefined) trend[step] += pageViews;
    }
  }
  return { trends, trendDays };
}

type Lists =
  'sites' | 'webs' | 'pages' | 'documents' | 'users' | 'insideReferrers' | 'outsideReferrers' | 'searchTerms';

export async function topLists(
  scope: Scope,
  names: Names,
  period: Period | null,
): Promise<Pick<Figures, Lists | 'siteDetails' | 'trendDays'>> {
  const sites = await rank(scope, names, LISTS.sites);
  const mostOfSite = Math.min(MOST_ROWS, Math.floor(ROWS_OF_ALL_SITES / Math.max(1, sites.keys.length)));
  const webs = await rank(scope, names, LISTS.webs, 'site_url', mostOfSite);
  const pages = await rank(scope, names, LISTS.pages, 'site_url', mostOfSite);
  const documents = await rank(scope, names, LISTS.documents, 'site_url', mostOfSite);
  const siteUsers = await rank(scope, names, LISTS.siteUsers, 'site_url', mostOfSite);
  const referrers = await rank(scope, names, LISTS.referrers, 'is_inside', MOST_ROWS);
  const { trends, trendDays } = await trendsOf(scope, sites.keys, period);
  const detail = (site: string): SiteDetail => ({
    trend: trends.get(site) ?? [],
    webs: webs.of(site),
    pages: pages.of(site),
    documents: documents.of(site),
    users: siteUsers.of(site),
  });
  return {
    sites: sites.top,
    webs: webs.top,
    pages: pages.top,
    documents: documents.top,
    users: (await rank(scope, names, LISTS.users)).top,
    insideReferrers: referrers.of(1),
    outsideReferrers: referrers.of(0),
    searchTerms: (await rank(scope, names, LISTS.searchTerms)).top,
    siteDetails: sites.keys.map(detail),
    trendDays,
  };
}
