import { randomBytes } from 'node:crypto';
import { constants } from 'node:fs';
import { access, link, lstat, mkdir, open, rename, rmdir, stat, unlink, writeFile } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { errorCode } from './errors.js';

/** What `work` gives, or `undefined` when the path that it needs does not exist. */
export async function ifExists<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** Windows ignores the letter case of a path, and even a real path keeps a share's name as it was typed. */
function comparable(path: string): string {
  return process.platform === 'win32' ? path.toLowerCase() : path;
}

/** Whether two absolute paths are the same, by this system's rule for letter case. */
export function isSamePath(one: string, other: string): boolean {
  return comparable(one) === comparable(other);
}

/** Whether `path` is `folder` or lies below it. Both are absolute. */
export function isWithin(path: string, folder: string): boolean {
  const prefix = folder.endsWith(sep) ? folder : folder + sep;
  return isSamePath(path, folder) || comparable(path).startsWith(comparable(prefix));
}

/**
 * Makes a folder and its parents, and gives the first that it made. One that exists is left alone: on Windows, `mkdir` of
 * a drive's root fails even with `recursive`.
 */
export async function ensureFolder(folder: string): Promise<string | undefined> {
  return (await ifExists(stat(folder)))?.isDirectory() ? undefined : mkdir(folder, { recursive: true });
}

/** Throws if this account can't add a file, or a folder, to `folder`. */
export async function checkWritable(folder: string, what: 'file' | 'folder'): Promise<void> {
  await access(folder, constants.W_OK);
  if (process.platform !== 'win32') return;
  // There, `access` ignores permissions, so only a trial can tell.
  const trial = join(folder, `.moss-etl-trial-${randomBytes(6).toString('hex')}`);
  if (what === 'folder') await mkdir(trial).then(() => rmdir(trial));
  else await writeFile(trial, '', { flag: 'wx' }).then(() => unlink(trial));
}

/** The code of the error that opening a file gives, if any. Windows gives `EBUSY` while a program such as Excel holds it. */
export function openingError(path: string, flags: 'r' | 'r+'): Promise<string | undefined> {
  return open(path, flags).then((handle) => handle.close().then(() => undefined), errorCode);
}

/**
 * Moves a file within a volume and never replaces another: the error is then `EEXIST`.
 * If the process dies in here, the file has its old name, its new name or both.
 */
export async function moveWithoutReplacing(from: string, to: string): Promise<void> {
  try {
    await link(from, to);
  } catch (error) {
    if (['EEXIST', 'EXDEV', 'ENOENT'].includes(errorCode(error) ?? '')) throw error;
    // FAT and some shares have no hard links, and a rename alone would replace.
    if (await ifExists(lstat(to))) throw Object.assign(new Error(`${to} exists`), { code: 'EEXIST' });
    return rename(from, to);
  }
  try {
    await unlink(from);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return;
    await unlink(to);
    throw error;
  }
}

/** Makes a folder's new names survive a power cut. Windows and some shares can't flush a folder, and rely on a journal. */
export async function flushFolder(folder: string): Promise<void> {
  if (process.platform === 'win32') return;
  const handle = await open(folder, 'r');
  try {
    await handle.sync();
  } catch (error) {
    if (!['EINVAL', 'ENOTSUP'].includes(errorCode(error) ?? '')) throw error;
  } finally {
    await handle.close();
  }
}
