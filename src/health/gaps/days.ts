import { addDays, type Day } from '../../core/day.js';
import { counted } from '../../core/text.js';
import { findMissingDays, type MissingDay } from '../../ledger/missing-days.js';
import type { Database } from '../../store/database.js';
import { logPlaces, spanOfLogs } from '../../store/queries/coverage.js';
import { legacyDays } from '../../store/queries/gaps.js';
import { type Gap, type GapContext, overlaps } from './gap.js';
import { findLeftOutDays } from './left-out.js';

type Stretch = Omit<MissingDay, 'day'> & { from: Day; to: Day; count: number; hits: number };

/** One gap for each unbroken stretch of days that the farm lacks, or one front end for one web application. */
export async function missingDayGaps(context: GapContext): Promise<Gap[]> {
  const { db, today } = context;
  const places = await db.rows(logPlaces);
  const leftOut = await findLeftOutDays(context, places);
  const keyOf = ({ day, frontEnd, webApplication }: MissingDay): string =>
    JSON.stringify([day, frontEnd, webApplication]);
  const hitsLeftOut = new Map<string, number>();
  for (const day of leftOut) hitsLeftOut.set(keyOf(day), (hitsLeftOut.get(keyOf(day)) ?? 0) + day.hits);
  const found = [...(await findMissingDays(db, today, places)), ...leftOut];
  const all = [...new Map(found.map((day) => [keyOf(day), day])).values()].sort((a, b) => a.day.localeCompare(b.day));
  const missing = [
    ...(await withoutLegacyDays(
      context,
      all.filter(({ day }) => overlaps({ from: day, to: day }, context)),
    )),
    // A caller's own list of missing days stops at the ends of the logs.
    ...(await withoutLegacyDays({ ...context, knownMissingDays: undefined }, await daysBeyondLogs(context))),
  ].sort((a, b) => a.day.localeCompare(b.day));
  const stretches: Stretch[] = [];
  const latest = new Map<string, Stretch>();
  for (const { day, frontEnd, webApplication } of missing) {
    const key = JSON.stringify([frontEnd, webApplication]);
    let stretch = latest.get(key);
    if (!stretch || addDays(stretch.to, 1) !== day) {
      stretch = { frontEnd, webApplication, from: day, to: day, count: 0, hits: 0 };
      stretches.push(stretch);
      latest.set(key, stretch);
    }
    stretch.to = day;
    stretch.count++;
    stretch.hits += hitsLeftOut.get(keyOf({ day, frontEnd, webApplication })) ?? 0;
  }
  return stretches.map((stretch) => gapOf(stretch, context));
}

/**
 * The days that `from` or `to` asks for before the first log or after the last, as when a load's `--from` left them out.
 * An end that is not given is that of the logs. Today is never missing.
 */
async function daysBeyondLogs({ db, from, to, today, needsEveryDay }: GapContext): Promise<MissingDay[]> {
  if (!needsEveryDay || (!from && !to)) return [];
  const [{ first_day: firstLog, last_day: lastLog }] = await db.rows(spanOfLogs);
  if (!firstLog || !lastLog) return [];
  const first = from ?? (to && to < firstLog ? to : firstLog);
  const last = to ?? (first > lastLog ? today : lastLog);
  const beyond: MissingDay[] = [];
  for (let day = first; day <= last && day < today; day = addDays(day, 1)) {
    if (day < firstLog || day > lastLog) beyond.push({ day, frontEnd: null, webApplication: null });
  }
  return beyond;
}

/** A day with rows of the SSIS package has no log, and lacks nothing. Only SQL Server has such rows. */
async function withoutLegacyDays({ db, knownMissingDays }: GapContext, missing: MissingDay[]): Promise<MissingDay[]> {
  const ofFarm = missing.filter(({ frontEnd }) => frontEnd === null).map(({ day }) => day);
  if (db.dialect !== 'mssql') return missing;
  const covered = knownMissingDays
    ? new Set(ofFarm.filter((day) => !knownMissingDays.has(day)))
    : await daysOfOldPackage(db, ofFarm);
  return missing.filter(({ day, frontEnd }) => frontEnd !== null || !covered.has(day));
}

/** The days with rows of the SSIS package, from the first of these to the last. `days` are sorted. */
export async function daysOfOldPackage(db: Database, days: Day[]): Promise<Set<Day>> {
  if (db.dialect !== 'mssql' || days.length === 0) return new Set();
  return new Set((await db.rows(legacyDays(days[0], days[days.length - 1]))).map(({ day }) => day));
}

export function describeDays(from: Day, to: Day, count: number): string {
  return from === to ? `on ${from}` : `from ${from} to ${to} (${counted(count, 'day')})`;
}

function gapOf({ frontEnd, webApplication, from, to, count, hits }: Stretch, { command }: GapContext): Gap {
  const gap = { kind: 'missing-days', attention: false, count, days: { from, to }, webApplication } as const;
  const when = describeDays(from, to, count);
  if (frontEnd === null) {
    const message = `The farm has no log ${when}.`;
    return { ...gap, message, publicMessage: message };
  }
  const dismissal = command(
    'files',
    'dismiss',
    '--missing-days',
    frontEnd,
    '--from',
    from,
    '--to',
    to,
    '--reason',
    'standby',
  );
  if (hits > 0) {
    const lack = `has no usage log${webApplication ? ` of ${webApplication}` : ''} ${when}, and another has`;
    return {
      ...gap,
      hits,
      message:
        `The front end ${frontEnd} ${lack}. So the figures leave out its ${counted(hits, 'IIS request')} of that time. ` +
        'Load its usage logs. If they are lost, load only the IIS logs of all front ends into another database, and report from that. ' +
        `If it served no people, run "${dismissal}".`,
      publicMessage: `One front end has no usage log ${when}, so its requests are not counted.`,
    };
  }
  return {
    ...gap,
    message:
      `The front end ${frontEnd} has no log${webApplication ? ` of ${webApplication}` : ''} ${when}, and another has. ` +
      `If it served nobody, run "${dismissal}".`,
    publicMessage: `One front end has no log ${when}, and another has.`,
  };
}
