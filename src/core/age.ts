import { addDays, DAY_MS, type Day, dayStart } from './day.js';

/** A length of time on the calendar. */
export type Age = { days: number } | { months: number };

/** Reads `90d`, `12w`, `6mo` or `2y`. A bare `m` is refused: it could be minutes or months. */
export function parseAge(text: string): Age | undefined {
  const match = /^([1-9]\d{0,3})\s*(d|days?|w|weeks?|mo|months?|y|years?)$/i.exec(text.trim());
  if (!match) return undefined;
  const count = Number(match[1]);
  const unit = match[2][0].toLowerCase();
  if (unit === 'y') return count <= 100 ? { months: count * 12 } : undefined;
  return unit === 'm' ? { months: count } : { days: unit === 'w' ? count * 7 : count };
}

/** The day that lies `age` before `today`. A month before 31 March is the last of February. */
export function dayBefore(today: Day, age: Age): Day {
  if ('days' in age) return addDays(today, -age.days);
  const date = new Date(dayStart(today));
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth() - age.months];
  const instant = Math.min(Date.UTC(year, month, date.getUTCDate()), Date.UTC(year, month + 1, 0));
  return new Date(instant).toISOString().slice(0, 10);
}

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };

/** Reads `30s`, `45m`, `6h`, `2d` or `1w` as milliseconds. */
export function parsePeriod(text: string): number | undefined {
  const match = /^([1-9]\d{0,4})\s*(s|seconds?|m|min|minutes?|h|hours?|d|days?|w|weeks?)$/i.exec(text.trim());
  return match ? Number(match[1]) * UNIT_MS[match[2][0].toLowerCase()] : undefined;
}
