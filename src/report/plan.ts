// The migration plan's part of the figures.
import { commandSpeller } from '../core/command-line.js';
import type { Gap, GapContext } from '../health/gaps/gap.js';
import { findGaps, summarizeGaps } from '../health/gaps/gaps.js';
import type { Database } from '../store/database.js';
import { hasIisRows } from '../store/queries/iis.js';
import { importedKinds } from '../store/queries/inventories.js';
import {
  applicationsOfSites,
  migrationPlan,
  PLAN_ORDER,
  type PlannedSite,
  unlistedHosts,
} from '../store/queries/report-plan.js';
import { inOrder } from '../store/queries/report-usage.js';
import type { Names } from './anonymizer.js';
import type { Scope } from './scope.js';
import type { Plan, PlanEntry } from './types.js';
import { MOST_ROWS } from './usage.js';

/** How many sites have each verdict, and their size. In the order of `sites`. */
export function verdictsOf(sites: PlannedSite[]): Plan['verdicts'] {
  const verdicts = new Map<string, Plan['verdicts'][number]>();
  for (const { verdict, size_mb, caution } of sites) {
    const sum = verdicts.get(verdict) ?? { verdict, sites: 0, sizeMb: 0, cautions: 0 };
    sum.sites++;
    sum.sizeMb += size_mb ?? 0;
    sum.cautions += caution === null ? 0 : 1;
    verdicts.set(verdict, sum);
  }
  return [...verdicts.values()];
}

export function notComplete(gaps: Gap[]): string {
  return `The logs are not complete: ${summarizeGaps(gaps)}. What looks unused may have been used.`;
}

export const OTHER_HOST =
  'The logs may have some of the use under another host name, where it is not counted. What looks unused may have been used.';

/** The listed sites whose paths the IIS logs also have on a host that the list lacks. */
export async function sitesUsedElsewhere(db: Database): Promise<Set<string>> {
  const isPossible = (await db.rows(hasIisRows))[0].found && (await db.rows(importedKinds))[0].sites;
  return new Set((isPossible ? await db.rows(unlistedHosts) : []).map(({ site_url }) => site_url));
}

type Moment = Pick<GapContext, 'now' | 'today'>;

/**
 * Gives a function that words the gaps that may bear on some sites, or without `bySite` all of them. It gives null for none. A
 * verdict rests on all the logs, so no period narrows them. It names no path, machine or run.
 */
export async function gapWarnings(
  db: Database,
  moment: Moment,
  { bySite = true } = {},
): Promise<(sites: PlannedSite[]) => string | null> {
  const gaps = await findGaps({ ...moment, db, command: commandSpeller() });
  const bare = (id: string): string => id.replace(/[{}]/g, '');
  const ofSite = new Map<string, string[]>();
  for (const { site_url, application_key } of bySite && gaps.length > 0 ? await db.rows(applicationsOfSites) : []) {
    ofSite.set(site_url, [...(ofSite.get(site_url) ?? []), bare(application_key)]);
  }
  const elsewhere = await sitesUsedElsewhere(db);
  return (sites) => {
    const own = new Set(sites.flatMap(({ site_url }) => ofSite.get(site_url) ?? []));
    // A site that is known only by its host may be in any web application.
    const takesAll = !bySite || [...own].some((key) => !/^[0-9a-f-]{36}$/.test(key));
    const bearing = gaps.filter(({ webApplication }) => takesAll || !webApplication || own.has(bare(webApplication)));
    if (bearing.length > 0) return notComplete(bearing);
    return sites.some(({ site_url }) => elsewhere.has(site_url)) ? OTHER_HOST : null;
  };
}

export function planEntryOf(site: PlannedSite, names: Names): PlanEntry {
  return {
    name: names.text(site.site_url),
    owner: site.owner && names.user(site.owner),
    ownerName: names.free(site.owner_name),
    sizeMb: site.size_mb,
    people: site.people,
    pageViews: site.page_views,
    lastUse: site.last_use,
    verdict: site.verdict,
    caution: site.caution,
  };
}

/** Null until a list of sites is imported. */
export async function planOf({ db, identities, chosen }: Scope, names: Names, moment: Moment): Promise<Plan | null> {
  if (!identities.imported.sites) return null;
  const sites = await db.rows(inOrder(migrationPlan(identities.tables, chosen), PLAN_ORDER));
  const rows = sites.slice(0, MOST_ROWS).map((site) => planEntryOf(site, names));
  const warning = (await gapWarnings(db, moment, { bySite: Boolean(chosen.site ?? chosen.matched) }))(sites);
  return { verdicts: verdictsOf(sites), warning, sites: { total: sites.length, rows } };
}
