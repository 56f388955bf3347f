// What can be retired.
import type { Day } from '../core/day.js';
import { query } from '../store/sql.js';
import type { Names } from './anonymizer.js';
import type { Scope } from './scope.js';
import type { Idle, IdleItem } from './types.js';
import { daysIn, MOST_ROWS } from './usage.js';

const PERIODS = [30, 90, 365] as const;

type Count = `idle_${(typeof PERIODS)[number]}` | 'unused';
type LastUse = Record<Count | 'known' | 'place' | 'unused_place' | 'idle_days' | 'automated_hits', number> & {
  kind: 'site' | 'document';
  url: string;
  last_use: string | null;
  first_hit: string;
  logs_from: Day | null;
  logs_to: Day | null;
};

export async function idleContent(scope: Scope, names: Names): Promise<Idle> {
  const rows = await scope.rows<LastUse>(query('report-idle'), { most: MOST_ROWS });
  const [sites, documents] = ['site', 'document'].map((kind) => rows.filter((row) => row.kind === kind));
  const spans = new Map(
    rows.flatMap(({ logs_from: from, logs_to: to }) => (from && to ? [[from + to, { from, to }] as const] : [])),
  );
  const longest = [...spans.values()].reduce((most, span) => Math.max(most, daysIn(span)), 0);
  const period = (days: number | null, count: Count) => ({
    days,
    sites: sites[0]?.[count] ?? 0,
    documents: documents[0]?.[count] ?? 0,
  });
  const listed = ({ last_use, idle_days, place, unused_place }: LastUse): boolean =>
    last_use === null ? idle_days > 0 && unused_place <= MOST_ROWS : idle_days >= PERIODS[0] && place <= MOST_ROWS;
  const item = (row: LastUse): IdleItem => ({
    name: names.text(row.url),
    lastUse: row.last_use,
    idleDays: row.idle_days,
    firstHit: row.first_hit,
    automatedHits: row.automated_hits,
  });
  const offered = PERIODS.filter((days) => days <= longest).map((days) => period(days, `idle_${days}`));
  return {
    periods: longest > 0 ? [...offered, period(null, 'unused')] : [],
    spans: [...spans.keys()].sort().flatMap((key) => spans.get(key) ?? []),
    knownSites: sites[0]?.known ?? 0,
    knownDocuments: documents[0]?.known ?? 0,
    sites: sites.filter(listed).map(item),
    documents: documents.filter(listed).map(item),
  };
}
