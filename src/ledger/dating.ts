// Which day each of a file's hits is on, given its own times and what its logs already say.
import { type Calendar, followStored, type MidnightFinder, ONE_DAY } from '../model/midnight.js';
import type { Match } from './compare.js';

export interface Dating {
  calendar: Calendar;
  /** The file shows more than its logs knew, so their hits must follow this calendar too. */
  overrulesLogs: boolean;
}

/**
 * None when the file's times run over midnight, and nothing tells which side is its folder's day.
 *
 * For example, a file is first loaded with hits from 23:58 and 23:59, which are taken for its folder's day. Later it
 * has grown to 18:00. That longer side is the folder's day, so the first two hits move to the day before. A short
 * copy of it, which ends at 00:05, could not tell that by itself, and follows the log.
 */
export function dateFile(
  midnight: MidnightFinder,
  matches: Match[],
  { dayClosed, addsRecords }: { dayClosed: boolean; addsRecords: boolean },
): Dating | undefined {
  const dated = matches.filter(({ log }) => log.first_day !== log.last_day);
  const knowsMost = dated.every(({ log, equal }) => equal === log.record_count);
  const own = midnight.midnights > 0 && knowsMost ? midnight.decide(dayClosed) : undefined;
  if (own) return { calendar: own, overrulesLogs: true };
  if (dated.length > 0) return { calendar: followStored(midnight.sides, dated[0].shifts), overrulesLogs: false };
  return midnight.midnights === 0 || !addsRecords ? { calendar: ONE_DAY, overrulesLogs: false } : undefined;
}
