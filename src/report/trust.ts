// The gaps that bear on one report.
import { type Gap, type GapContext, overlaps } from '../health/gaps/gap.js';
import { findGaps, summarizeGaps } from '../health/gaps/gaps.js';
import { mayBeOfAnySite } from '../ledger/missing-days.js';
import type { LoggedSite } from '../store/queries/report-names.js';
import type { Names } from './anonymizer.js';
import type { Scope } from './scope.js';
import type { Completeness } from './types.js';
import { MOST_ROWS } from './usage.js';

/**
 * A report for one site goes to that site's owner. It has only the gaps that may bear on the site, and nothing of the loader.
 * One that `judgesIdle` rests on all the logs, so it also has the gaps outside its period.
 */
export async function completenessOf(
  { db, filters: { site, from, to } }: Scope,
  names: Names,
  sites: LoggedSite[],
  judgesIdle: boolean,
  context: Pick<GapContext, 'now' | 'command' | 'today' | 'knownMissingDays'>,
): Promise<Completeness> {
  const bare = (id: string | null): string | undefined => id?.replace(/[{}]/g, '');
  const applications = new Set(sites.map(({ web_application }) => bare(web_application)));
  // The rows of the SSIS package, and logs in no GUID folder, may be of any web application. So may a site with no hits.
  const takesAll = site === undefined || sites.length === 0 || applications.has(undefined);
  const bearsOnSite = ({ webApplication }: Gap): boolean =>
    takesAll || mayBeOfAnySite(webApplication) || applications.has(bare(webApplication ?? null));
  const ofPeriod = (await findGaps({ ...context, db, from, to, needsEveryDay: true })).filter(bearsOnSite);
  // The caller knows the days of the SSIS package's rows only within the period.
  const ofAllDays = judgesIdle && (from || to) ? await findGaps({ ...context, db, knownMissingDays: undefined }) : [];
  const ofOtherDays = ofAllDays.filter((gap) => bearsOnSite(gap) && gap.days && !overlaps(gap.days, { from, to }));
  const gaps = [...ofPeriod, ...ofOtherDays];
  const summaries = [
    summarizeGaps(ofPeriod),
    ofOtherDays.length > 0 && `outside this period, where it bears on what is idle, ${summarizeGaps(ofOtherDays)}`,
  ];
  return {
    complete: gaps.length === 0,
    gapSummary: summaries.filter(Boolean).join('; '),
    gapCount: gaps.length,
    periodGapSummary: summarizeGaps(ofPeriod),
    gaps: gaps.slice(0, MOST_ROWS).map(({ kind, message, publicMessage, hits }) => ({
      kind,
      message: (site === undefined && names.free(message)) || publicMessage,
      ...(hits === undefined ? {} : { hits }),
    })),
  };
}
