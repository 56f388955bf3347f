// One report, from its options to its figures. On SQL Server it reads UsageLog four times at most: twice for the
// identities, once for the chosen hits and, when those are not all, once more for idle content. With a period, the
// search for gaps also looks for the SSIS package's rows on days with no log.
import { type Clock, formatInstant, wallTime } from '../core/clock.js';
import { type CommandSpeller, commandSpeller } from '../core/command-line.js';
import { addDays, type Day } from '../core/day.js';
import { VERSION } from '../core/package.js';
import { findMissingDays, mayBeOfAnySite } from '../ledger/missing-days.js';
import type { Database } from '../store/database.js';
import { spanOfLogs } from '../store/queries/coverage.js';
import { daysWithHits, type LoggedSite } from '../store/queries/report-names.js';
import { usageByDay } from '../store/queries/report-usage.js';
import { type Names, namesFor } from './anonymizer.js';
import { clientShares } from './clients.js';
import { compare, periodsToCompare } from './comparison.js';
import { coverageOf } from './coverage.js';
import { type Identities, withIdentities } from './identities.js';
import { idleContent } from './idle.js';
import { loadingOf } from './loading.js';
import { planOf } from './plan.js';
import { type Filters, Scope } from './scope.js';
import { completenessOf } from './trust.js';
import type { Figures, Period } from './types.js';
import { topLists, totalUsage, usageByTime } from './usage.js';

export interface ReportOptions extends Filters {
  anonymize?: boolean;
  /** For a caller that keeps its pseudonyms from one report to the next. */
  names?: Names;
  /** Spells the commands in messages. */
  command?: CommandSpeller;
  /** The zone in which "today" is reckoned. By default this machine's. */
  timezone?: string;
  /** Hears of each filter that finds hits under several names. */
  onMatches?(sentence: string): void;
}

/** Everything that the report says. */
export function gatherFigures(db: Database, options: ReportOptions, clock: Clock): Promise<Figures> {
  return withIdentities(db, (identities) => figuresFor(identities, options, clock));
}

/** The same, for a caller that wants several reports from one connection. */
export async function figuresFor(identities: Identities, options: ReportOptions, clock: Clock): Promise<Figures> {
  const { db, tables } = identities;
  const { from, to, site, anonymize = false, includeAutomated = false, command = commandSpeller() } = options;
  const now = clock.now();
  const today = wallTime(now, options.timezone).day;
  const names = options.names ?? (await namesFor(identities, anonymize));
  // Idle content needs this tally in any case, and with it a filter on places needs no pass of its own.
  if (site !== undefined || options.url !== undefined) await identities.allByDocument();
  const scope = await Scope.of(identities, options);
  for (const sentence of await scope.describeMatches(names)) options.onMatches?.(sentence);

  const [{ first_day: firstDay, last_day: lastDay }] = await db.rows(daysWithHits(tables));
  const period = firstDay && lastDay ? narrowed({ from: firstDay, to: lastDay }, options) : null;
  const compared = period && firstDay ? periodsToCompare(period, firstDay) : undefined;
  await scope.keepHits(compared?.firstDay);

  const sites = await scope.sites();
  const missingDays = await missingDaysFor(scope, sites, today);
  const usage = await totalUsage(scope);
  const { hits, automatedHits, pageViews, people } = usage;
  const idle = await idleContent(scope, names, sites, lastDay);
  const plan = await planOf(scope, names, { now, today });
  const judgesIdle = plan !== null || idle.periods.some(({ days }) => days !== null);
  return {
    version: VERSION,
    created: formatInstant(new Date(clock.now())),
    options: { from: from ?? null, to: to ?? null, site: site ? names.text(site) : null, anonymize, includeAutomated },
    period,
    totals: { hits, automatedHits, pageViews, people },
    usage,
    ...(compared ? await compare(scope, compared, missingDays, today) : { comparison: null, comparisonLeftOut: null }),
    missingDays: [...missingDays].filter((day) => period && day >= period.from && day <= period.to),
    ...(await usageByTime(scope)),
    ...(await topLists(scope, names, period)),
    ...(await clientShares(scope)),
    idle,
    plan,
    trust: {
      ...(await completenessOf(scope, names, sites, judgesIdle, {
        now,
        command,
        today,
        knownMissingDays: missingDays,
      })),
      ...(await coverageOf(scope, names, sites)),
      loading: site === undefined ? await loadingOf(db, options, names, { now, command }) : null,
    },
  };
}

export function narrowed(held: Period, { from, to }: Filters): Period | null {
  const period = { from: from && from > held.from ? from : held.from, to: to && to < held.to ? to : held.to };
  return period.from <= period.to ? period : null;
}

/** The missing days that bear on these sites, in order. A day with rows of the SSIS package has no log, and lacks nothing. */
async function missingDaysFor(scope: Scope, sites: LoggedSite[], today: Day): Promise<Set<Day>> {
  const applications = new Set(sites.map((site) => site.web_application));
  const missing = await findMissingDays(scope.db, today);
  // A log that runs over midnight puts a few hits on the day beside the first or last log. That day has no log either.
  const [{ first_day: firstLog, last_day: lastLog }] = await scope.db.rows(spanOfLogs);
  if (firstLog && lastLog) {
    missing.unshift({ day: addDays(firstLog, -1), frontEnd: null, webApplication: null });
    if (addDays(lastLog, 1) < today) missing.push({ day: addDays(lastLog, 1), frontEnd: null, webApplication: null });
  }
  const legacyDays = new Set<Day | null>();
  if (applications.has(null)) {
    for (const { day } of await scope.db.rows(usageByDay(scope.withEarlierDays))) legacyDays.add(day);
  }
  const bearing = missing.filter(({ day, frontEnd, webApplication }) =>
    frontEnd === null
      ? !legacyDays.has(day)
      : applications.has(webApplication) || (webApplication !== null && mayBeOfAnySite(webApplication)),
  );
  return new Set(bearing.map(({ day }) => day));
}
