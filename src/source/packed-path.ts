// A member of a zip is known by the zip's path with its own name added: `D:\logs\2008-04.zip\2008-04-29\00.log`.
// Such a path is a name for the ledger and for people. Nothing is ever written to it.
import { realpath, stat } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { kindOf } from './names.js';

/** A member's path, in parts. */
export interface MemberPath {
  /** The zip's folder. */
  beside: string;
  /** The zip's name without its extension. Empty when the member's own path starts with that, as when a folder is zipped. */
  stem: string;
  inside: string;
}

/** Judged by the path alone, so a folder that is named like a zip counts as one. */
export function splitMemberPath(path: string): MemberPath | undefined {
  const names = path.split(sep);
  const at = names.findLastIndex((name, level) => level < names.length - 1 && kindOf(name) === 'zip');
  if (at < 0) return undefined;
  const stem = names[at].replace(/(\.log)?\.zip$/i, '');
  return {
    beside: dirname(names.slice(0, at + 1).join(sep)),
    stem: stem.toLowerCase() === names[at + 1].toLowerCase() ? '' : stem,
    inside: names.slice(at + 1).join(sep),
  };
}

/** A stored name as a path below its zip. Some Windows tools store backslashes, and nothing may lead out of the zip. */
export function insidePath(name: string): string {
  return name
    .replace(/\p{Cc}/gu, '_')
    .split(/[\\/]/)
    .filter((part) => part !== '' && part !== '.')
    .map((part) => (part === '..' ? '__' : part))
    .join(sep);
}

/** A path's real form, and the file or folder on disk that it is or lies in. They differ for a path inside a zip. */
export async function locate(path: string): Promise<{ real: string; onDisk: string }> {
  try {
    const real = await realpath(path);
    return { real, onDisk: real };
  } catch (error) {
    for (let above = resolve(path); dirname(above) !== above; above = dirname(above)) {
      if (kindOf(above) !== 'zip' || !(await stat(above).catch(() => undefined))?.isFile()) continue;
      const onDisk = await realpath(above);
      return { real: join(onDisk, relative(above, path)), onDisk };
    }
    throw error;
  }
}

const MONTHS =
  'jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?';
const COMMON_WORD = new RegExp(
  `(?<![a-z])((usage)?logs?|logfiles|usage|backups?|archived?|old|copy|of|month|${MONTHS})(?![a-z])`,
  'gi',
);
const PERIOD = /^((19|20)\d\d( ?(\d\d|q[1-4])( ?\d\d)?)?|(\d\d ){1,2}(19|20)\d\d)?$/i;

/** `WFE1/2008-03.zip/` and `WFE1-2008-03.zip/` hold a month of the front end `WFE1/`, and are no front ends themselves. */
export function withoutDatedZip(folder: string): string {
  return folder.replace(/[-_ /\\]?(?<!\d)(19|20)\d\d([-_.]?\d\d?){0,2}\.zip(?=[/\\]|$)/i, '');
}

/** The front end that a zip may be named for: `WFE1` for `WFE1.zip` and `WFE1-2008-03.zip`, and none for `backup.zip`. */
export function frontEndOfZip(name: string): string | undefined {
  const withoutEnding = (text: string): string => text.replace(/\.zip$/i, '');
  // The digits of `WEB2008.zip` are part of its name.
  const stem = withoutEnding(/[-_ ]/.test(name) ? withoutDatedZip(name) : name);
  return namesNoServer(withoutEnding(name)) ? undefined : stem;
}

/** Whether a zip's name tells only what it holds or from when, as `logs-2008-04` does, and so can't be a front end's. */
function namesNoServer(stem: string): boolean {
  return PERIOD.test(
    stem
      .replace(COMMON_WORD, ' ')
      .replace(/[-_. ]+/g, ' ')
      .trim(),
  );
}

/**
 * Where a member may have been before it was zipped. The first is in a folder of the zip's name. It may also have been
 * right beside the zip, unless the zip's name could be all that tells its front end from another.
 */
export function unpackedPaths(path: string): string[] {
  const member = splitMemberPath(path);
  if (!member) return [path];
  const { beside, stem, inside } = member;
  return [join(beside, stem, inside), ...(namesNoServer(stem) ? [join(beside, inside)] : [])];
}
