import { formatInstant } from '../../core/clock.js';
import type { LogEntry } from '../../model/log-provider.js';

/** In SSIS's order. */
export const COLUMNS = [
  'event',
  'computer',
  'operator',
  'source',
  'sourceid',
  'executionid',
  'starttime',
  'endtime',
  'datacode',
  'databytes',
  'message',
] as const satisfies (keyof LogEntry)[];

export function columnText(entry: LogEntry, column: keyof LogEntry): string {
  const value = entry[column];
  return value instanceof Date ? formatInstant(value) : String(value);
}

/** At most `length` UTF-16 units, with `…` where it was cut, and never half a character. */
export function shortened(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}
