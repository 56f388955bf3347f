import { basename, dirname } from 'node:path';
import { type DateOrder, type Day, readDays } from '../core/day.js';

/** What a file's folders say about it. */
export interface Place {
  day: Day | undefined;
  /** Why there is no day, and what to do. */
  problem?: string;
  /** How many folders up the day's folder is, 0 being the file's own. Absent when the day is `--date`. */
  dayLevel?: number;
  /** The name of the web application's folder. */
  webApplication: string | undefined;
}

export interface DateSettings {
  date?: Day;
  dateOrder?: DateOrder;
}

const GUID = /^\{?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\}?$/i;
const SHORT_YEAR = /^\d\d?([-_.])\d\d?\1\d\d$/;

/** `folders` are the paths by which a file's folder is known. Through a link they differ, and the nearest date wins. */
export function placeOf(folders: string[], settings: DateSettings): Place {
  const chains = [...new Set(folders)].map(namesUpward);
  const webApplication = chains.flat().find((name) => GUID.test(name));
  for (let level = 0; chains.some((names) => level < names.length); level++) {
    for (const names of chains) {
      const dated = readFolder(names.slice(level, level + 3), settings);
      if (dated) return { ...dated, dayLevel: level, webApplication };
    }
  }
  if (settings.date) return { day: settings.date, webApplication };
  const problem = 'No folder around it is named by a date. Name its day with --date YYYY-MM-DD.';
  return { day: undefined, problem, webApplication };
}

function namesUpward(folder: string): string[] {
  return dirname(folder) === folder ? [] : [basename(folder), ...namesUpward(dirname(folder))];
}

/** `names` are a folder and the two above it, since a date with slashes makes three. */
function readFolder(names: string[], { date, dateOrder }: DateSettings): Pick<Place, 'day' | 'problem'> | undefined {
  if (names.length === 0) return undefined;
  const text = names.length === 3 && !readDays(names[0]) ? names.toReversed().join('/') : names[0];
  const days = readDays(text, dateOrder) ?? (SHORT_YEAR.test(names[0]) ? [] : undefined);
  if (!days) return undefined;
  if (days.length === 1) return { day: days[0] };
  if (date && (days.length === 0 || days.includes(date))) return { day: date };
  const problem =
    days.length === 2
      ? `Its folder ${text} can mean ${days[0]} or ${days[1]}. Say which with --date-order mdy|dmy.`
      : `Its folder ${readDays(text) ? text : names[0]} looks like a date but names no certain day. ` +
        'Rename it YYYY-MM-DD, or name the day with --date.';
  return { day: undefined, problem };
}

/** The web application as the ledger has it. */
export function webApplicationId({ webApplication }: Place): string | null {
  return webApplication?.replace(/[{}]/g, '').toLowerCase() ?? null;
}
