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
      if (!dated) continue;
      const unread = dated.day && unreadDayFolder(names.slice(0, level), dated.day);
      if (!unread) return { ...dated, dayLevel: level, webApplication };
      return settings.date ? { day: settings.date, webApplication } : { ...uncertain(unread), webApplication };
    }
  }
  if (settings.date) return { day: settings.date, webApplication };
  const problem = 'No folder around it is named by a date. Name its day with --date YYYY-MM-DD.';
  return { day: undefined, problem, webApplication };
}

/**
 * Among the folders below a dated one, a folder that seems to be the day's own: `2008-04-29 - Copy`, or whatever lies
 * just inside the web application's. The date above it is then more likely a backup's.
 */
function unreadDayFolder(names: string[], day: Day): string | undefined {
  return names.find((name, level) => {
    const [inside] = /(?<!\d)(\d{4}[-_.]\d\d?[-_.]\d\d?|\d\d?[-_.]\d\d?[-_.]\d{4})(?!\d)/.exec(name) ?? [];
    return inside && !GUID.test(name)
      ? !readDays(inside)?.includes(day)
      : GUID.test(names[level + 1] ?? '') && !GUID.test(name);
  });
}

function uncertain(folder: string): Pick<Place, 'day' | 'problem'> {
  const remedy = 'Rename it YYYY-MM-DD, or name the day with --date.';
  return { day: undefined, problem: `Its folder ${folder} looks like a day's but names no certain day. ${remedy}` };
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
  if (days.length === 0) return uncertain(readDays(text) ? text : names[0]);
  return {
    day: undefined,
    problem: `Its folder ${text} can mean ${days.join(' or ')}. Say which with --date-order mdy|dmy.`,
  };
}

/** The web application as the ledger has it. */
export function webApplicationId({ webApplication }: Place): string | null {
  return webApplication?.replace(/[{}]/g, '').toLowerCase() ?? null;
}
