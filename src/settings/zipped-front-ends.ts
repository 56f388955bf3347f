// The front ends that `--front-ends` finds among zips: a zip that is named for one, or the folders in a zip.
import type { Dirent } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, join, posix, relative, resolve, sep } from 'node:path';
import type FastGlob from 'fast-glob';
import { GUID, isGuidOrDay, isWebApplication } from '../model/folder-names.js';
import { stampOf } from '../source/input.js';
import { kindOf } from '../source/names.js';
import { frontEndOfZip } from '../source/packed-path.js';
import { listZip } from '../source/zip.js';

export interface FrontEnd {
  path: string;
  name: string;
}

/**
 * `pattern` is relative to `root`, and its last part stands for the front ends. `onDisk` are the folders that it matches.
 * While there are some, a zip is opened only if the pattern matches its name.
 */
export async function zippedFrontEnds(
  glob: typeof FastGlob,
  pattern: string,
  root: string,
  onDisk: string[],
): Promise<FrontEnd[]> {
  const [above, last] = [posix.dirname(pattern), posix.basename(pattern)];
  const options = { cwd: root, absolute: true, caseSensitiveMatch: false, suppressErrors: true };
  const found = await glob([posix.join(above, '*.zip'), ...(kindOf(above) === 'zip' ? [above] : [])], options);
  const isRootZip = above === '.' && kindOf(root) === 'zip' && (await stat(root).catch(() => undefined))?.isFile();
  const looseNames = new Set(onDisk.map((path) => basename(path).toLowerCase()));

  const frontEnds: FrontEnd[] = [];
  for (const path of isRootZip ? [root] : found.map((zip) => resolve(zip))) {
    const name = frontEndOfZip(basename(path));
    const isMatched = name !== undefined && matching(glob, last, [name, basename(path)]).length > 0;
    if (!isMatched && onDisk.length > 0) continue;
    const logs = await logsIn(path);
    if (logs?.length === 0) continue;
    const inside = foldersIn(path, logs ?? []);
    const isOfOthers = [...inside.keys()].some((one) => one !== name && looseNames.has(one.toLowerCase()));
    if (isMatched && !isOfOthers && !holdsSeveralFrontEnds(logs ?? [])) frontEnds.push({ path, name });
    else
      for (const one of matching(glob, last, [...inside.keys()]))
        frontEnds.push({ path: inside.get(one) as string, name: one });
  }
  return frontEnds;
}

/** The names along each log's path in the zip. Nothing when it can't be listed: the load then says why. */
async function logsIn(zip: string): Promise<string[][] | undefined> {
  try {
    const members = await listZip(zip, stampOf(await stat(zip, { bigint: true })));
    return [...members.keys()].map((key) => relative(zip, key).split(sep));
  } catch {
    return undefined;
  }
}

/** The paths of the top folders that may be front ends, by name. A folder that was zipped whole stands for its zip. */
function foldersIn(zip: string, logs: string[][]): Map<string, string> {
  const stem = basename(zip).slice(0, -'.zip'.length).toLowerCase();
  const folders = new Map<string, string>();
  for (const names of logs) {
    const level = names[0].toLowerCase() === stem ? 1 : 0;
    if (level < names.length - 1 && !isGuidOrDay(names[level]))
      folders.set(names[level], join(zip, ...names.slice(0, level + 1)));
  }
  return folders;
}

/** One front end has one folder that holds GUID folders, and one that holds `W3SVC` folders. */
function holdsSeveralFrontEnds(logs: string[][]): boolean {
  const holders = { usage: new Set<string>(), iis: new Set<string>() };
  for (const names of logs) {
    const at = names.findIndex(isWebApplication);
    if (at >= 0) holders[GUID.test(names[at]) ? 'usage' : 'iis'].add(names.slice(0, at).join(sep));
  }
  return holders.usage.size > 1 || holders.iis.size > 1;
}

/** The names that match. fast-glob is shown them as a folder's entries, so that patterns mean what they mean on disk. */
function matching(glob: typeof FastGlob, pattern: string, names: string[]): string[] {
  const entries = names.map((name) => ({
    name,
    isFile: () => true,
    isDirectory: () => false,
    isSymbolicLink: () => false,
  }));
  const readdirSync = (() => entries as Dirent[]) as unknown as FastGlob.FileSystemAdapter['readdirSync'];
  return glob.sync(pattern, { caseSensitiveMatch: false, fs: { readdirSync } });
}
