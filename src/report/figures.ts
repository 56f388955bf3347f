import { type Clock, formatInstant } from '../core/clock.js';
import type { Day } from '../core/day.js';
import { VERSION } from '../core/package.js';
import type { Database } from '../store/database.js';
import { query } from '../store/sql.js';
import { namesFor } from './anonymizer.js';
import { clientShares } from './clients.js';
import { coverageOf } from './coverage.js';
import { idleContent } from './idle.js';
import { loadingOf } from './loading.js';
import { type Filters, Scope } from './scope.js';
import type { Figures, Period } from './types.js';
import { compare, topLists, totalUsage, usageByTime } from './usage.js';

export type ReportOptions = Omit<Filters, 'user' | 'url'> & { anonymize?: boolean };

type Span = { first_day: Day | null; last_day: Day | null };

function periodOf({ first_day, last_day }: Span, { from, to }: Filters): Period | null {
  if (!first_day || !last_day) return null;
  const period = { from: from && from > first_day ? from : first_day, to: to && to < last_day ? to : last_day };
  return period.from <= period.to ? period : null;
}

/** Everything that the report says. */
export async function gatherFigures(db: Database, options: ReportOptions, clock: Clock): Promise<Figures> {
  const { from, to, site, anonymize = false, includeAutomated = false } = options;
  const names = await namesFor(db, anonymize);
  const scope = await Scope.of(db, { from, to, site, includeAutomated });
  await scope.keepVisits();
  const [span] = await db.rows<Span>(query('report-span'));
  const period = periodOf(span, options);
  const usage = await totalUsage(scope);
  const { hits, automatedHits, pageViews, people } = usage;
  return {
    version: VERSION,
    created: formatInstant(new Date(clock.now())),
    options: { from: from ?? null, to: to ?? null, site: site ? names.text(site) : null, anonymize, includeAutomated },
    period,
    totals: { hits, automatedHits, pageViews, people },
    usage,
    comparison: period && span.first_day ? await compare(scope, period, span.first_day) : null,
    ...(await usageByTime(scope)),
    ...(await topLists(scope, names, period)),
    ...(await clientShares(scope)),
    idle: await idleContent(scope, names),
    trust: { ...(await coverageOf(scope, names)), loading: await loadingOf(db, options, names) },
  };
}
