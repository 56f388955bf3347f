import { basename, dirname, join, parse } from 'node:path';
import { type DateOrder, type Day, readDays } from '../core/day.js';
import { GUID, isWebApplication } from '../model/folder-names.js';
import type { Reason } from '../model/reasons.js';
import { splitMemberPath, unpackedPaths } from './packed-path.js';

/** What a file's folders say about it. */
export interface Place {
  day: Day | undefined;
  /** Why there is no day. */
  problem?: Reason;
  /** How many folders up the day's folder is, 0 being the file's own. Absent when the day is `--date`. */
  dayLevel?: number;
  /** The name of the web application's folder. */
  webApplication: string | undefined;
  /** It lies in `<GUID>/<day>`, where SharePoint writes it. A copy is more likely to lie anywhere else. */
  inDayFolder: boolean;
}

export interface DateSettings {
  date?: Day;
  dateOrder?: DateOrder;
}

const DATE_INSIDE = /(?<!\d)(\d{4}[-_.]\d\d?[-_.]\d\d?|\d\d?[-_.]\d\d?[-_.]\d{4})(?!\d)/;
const SHORT_YEAR = /^\d\d?([-_.])\d\d?\1\d\d$/;

/** `folders` are the paths by which a file's folder is known. Through a link they differ, and the nearest date wins. */
export function placeOf(folders: readonly string[], settings: DateSettings): Place {
  const chains = [...new Set(folders)].map(namesUpward);
  const webApplication = chains.flat().find(isWebApplication);
  const inDayFolder = false;
  for (let level = 0; chains.some((names) => level < names.length); level++) {
    for (const names of chains) {
      const dated = readFolder(names.slice(level, level + 3), settings);
      if (!dated) continue;
      const unread = dated.day && unreadDayFolder(names.slice(0, level), dated.day);
      if (!unread) return { ...dated, dayLevel: level, webApplication, inDayFolder: isDayFolder(names) };
      return { ...(settings.date ? { day: settings.date } : uncertain(unread)), webApplication, inDayFolder };
    }
  }
  if (settings.date) return { day: settings.date, webApplication, inDayFolder };
  const own = chains.map(([name = '']) => name).find((name) => !GUID.test(name) && DATE_INSIDE.test(name));
  return { ...(own ? uncertain(own) : { day: undefined, problem: { code: 'no-day' } }), webApplication, inDayFolder };
}

/**
 * The folder from which the day of a file, or of a zip's member, is read. An archive counts as a folder of its own name,
 * unless that would only come between a log and its `<GUID>/<day>`. A `.gz` does so only when its name is a date.
 */
export function folderOf(path: string): string {
  const member = splitMemberPath(path);
  if (!member) {
    const stem = /^(.*?)(\.log)?\.gz$/i.exec(basename(path))?.[1];
    return stem && readDays(stem) ? join(dirname(path), stem) : dirname(path);
  }
  const folders = [member.stem, ''].map((stem) => join(member.beside, stem, dirname(member.inside)));
  const [named, bare] = folders.map((folder) => placeOf([folder], { dateOrder: 'mdy' }));
  return folders[bare.inDayFolder && bare.day === named.day && !GUID.test(member.stem) ? 1 : 0];
}

/** `names` are a folder and those above it. A date with slashes takes three. */
function isDayFolder(names: string[]): boolean {
  const levels = readDays(names[0]) ? 1 : 3;
  return GUID.test(names[levels] ?? '') && Boolean(readDays(names.slice(0, levels).reverse().join('/'))?.length);
}

/**
 * Whether two files lie under one front end's folder. A zipped file may also be taken for one of the loose files around
 * its zip. Two zips are two folders.
 */
export function inSameTree(one: string, other: string): boolean {
  const [ones, others] = [one, other].map((path) => unpackedPaths(path).map(treeOf));
  if (splitMemberPath(one) && splitMemberPath(other)) return ones[0] === others[0];
  return ones.some((tree) => others.includes(tree));
}

/** What stands for a file's front end when that has no name: its folders, but for the web application's and the day's. */
function treeOf(path: string): string {
  const names = namesUpward(dirname(path));
  const { dayLevel = -1, webApplication } = placeOf([dirname(path)], {});
  const dayLevels = dayLevel < 0 ? 0 : readDays(names[dayLevel]) || SHORT_YEAR.test(names[dayLevel]) ? 1 : 3;
  const others = names.toSpliced(dayLevel, dayLevels).filter((name) => name !== webApplication);
  return join(parse(path).root, ...others.reverse());
}

/**
 * Among the folders below a dated one, a folder that seems to be the day's own: `2008-04-29 - Copy`, or whatever lies
 * just inside the web application's. The date above it is then more likely a backup's.
 */
function unreadDayFolder(names: string[], day: Day): string | undefined {
  return names.find((name, level) => {
    const [inside] = DATE_INSIDE.exec(name) ?? [];
    return inside && !GUID.test(name)
      ? !readDays(inside)?.includes(day)
      : GUID.test(names[level + 1] ?? '') && !GUID.test(name);
  });
}

function uncertain(folder: string): Pick<Place, 'day' | 'problem'> {
  return { day: undefined, problem: { code: 'uncertain-day', text: folder } };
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
  return { day: undefined, problem: { code: 'ambiguous-day', text } };
}

/** The web application as the ledger has it. */
export function webApplicationId({ webApplication }: Place): string | null {
  return webApplication?.replace(/[{}]/g, '').toLowerCase() ?? null;
}
