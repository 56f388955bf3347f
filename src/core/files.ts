import { link, lstat, open, rename, unlink } from 'node:fs/promises';
import { sep } from 'node:path';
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

/** Whether `path` is `folder` or lies below it. Both are real paths, so their letter case is the disk's. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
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
