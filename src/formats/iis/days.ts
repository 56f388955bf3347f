// What a log's name and its two ends say of its days, without reading its lines.
import { addDays, type Day, type DayRange } from '../../core/day.js';
import type { ByteSource } from '../../model/byte-source.js';
import type { PlaceInSeries } from '../../model/log-format.js';
import type { Text } from './line-ends.js';
import { secondsOfDate } from './scanner.js';

const SAMPLE_BYTES = 64 * 1024;
const LINE_TIME = /(?<=^|[\r\n])(?:(\d{4}-\d\d-\d\d) )?\d\d:\d\d:\d\d |#Date: (\d{4}-\d\d-\d\d) /g;

/** The days of the lines at its start and its end. Nothing when it has only a header. */
export async function sampleDays(
  source: ByteSource,
  { start, end }: Text,
  firstDay: Day,
): Promise<DayRange | undefined> {
  const days = new Set<Day>();
  for (const from of new Set([start, Math.max(start, end - SAMPLE_BYTES)])) {
    const text = (await source.read(from, SAMPLE_BYTES)).toString('latin1');
    let headerDay = firstDay;
    for (const [, own, ofHeader] of text.matchAll(LINE_TIME)) {
      if (ofHeader) headerDay = ofHeader;
      else days.add(own ?? headerDay);
    }
  }
  const sorted = [...days].filter((day) => !Number.isNaN(secondsOfDate(day))).sort();
  return sorted.length > 0 ? { first: sorted[0], last: sorted[sorted.length - 1] } : undefined;
}

/** IIS numbers the logs that it ends at a size. A change of encoding or of custom fields changes the rest of the name. */
export function placeInSeries(name: string): PlaceInSeries | undefined {
  const [, stem, digits, suffix] = /^((?:u_)?extend)(\d+)((?:_x)?)\.log$/.exec(name.toLowerCase()) ?? [];
  return digits ? { series: stem + suffix, number: Number(digits) } : undefined;
}

/**
 * The last day on which IIS may write to a log of this name that has hits on these days. A month's log is `u_exYYMM.log`.
 * A week's is `u_exYYMMWW.log`, and is told from a day's by hits that do not fit the day WW.
 */
export function lastDayOfWriting(name: string, { first, last }: DayRange): Day {
  const [, year, month, rest] = /^(?:u_)?ex(\d\d)(0[1-9]|1[0-2])(0[1-6])?(?:_x)?\.log$/i.exec(name) ?? [];
  if (!year) return last;
  const prefix = `${last.slice(0, 2)}${year}-${month}`;
  if (!rest) return [last, addDays(`${addDays(`${prefix}-01`, 31).slice(0, 7)}-01`, -1)].sort()[1];
  const day = `${prefix}-${rest}`;
  return first >= addDays(day, -1) && last <= addDays(day, 1) ? last : addDays(last, 6);
}
