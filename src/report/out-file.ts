import { rmSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, open, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, extname, join, resolve } from 'node:path';
import { describeError, EtlError, UsageError } from '../core/errors.js';
import { ifExists } from '../core/files.js';
import { identify } from '../formats/wss/identify.js';
import { openLogFile } from '../source/log-file.js';
import type { DatabaseTarget } from '../store/target.js';

/** Extensions that promise a format. Any other, such as `.txt` or `.tmp`, promises none. */
const EXTENSIONS = {
  report: 'html htm',
  export: 'csv jsonl ndjson json parquet',
  neither:
    'xls xlsx xlsm xlsb ods doc docx odt rtf ppt pptx odp pdf xps mht mhtml md xml yaml yml tsv sql ' +
    'png jpg jpeg gif svg zip gz tgz bz2 xz zst 7z tar rar db duckdb sqlite mdb accdb avro orc arrow feather',
};
const ADVICE = {
  report:
    'report writes HTML. Name a .html file, which a browser can print as PDF. For rows, use export; for JSON, --json.',
  export: 'export writes .csv, .jsonl, .json or .parquet. Name one of those: Excel opens .csv.',
};

/** Refuses a name that other programs would take for a format that the command does not write. */
export function checkExtension(given: string, command: keyof typeof ADVICE): void {
  const extension = extname(given).slice(1).toLowerCase();
  const [writer] = Object.entries(EXTENSIONS).find(([, list]) => list.split(' ').includes(extension)) ?? [command];
  if (writer !== command) throw new UsageError(`--out ${given} names a .${extension} file, but ${ADVICE[command]}`);
}

/** A file's own path, through any link, whether or not it exists. */
async function realTarget(path: string): Promise<string> {
  return (await ifExists(realpath(path))) ?? resolve(path);
}

/** What a file is, if it must not be replaced. */
async function precious(path: string, db: DatabaseTarget): Promise<string | undefined> {
  if (/\.log$/i.test(path)) return 'named like a usage log';
  if (db.dialect === 'duckdb') {
    const own = await realTarget(db.path);
    if ([own, `${own}.wal`, `${own}.tmp`].some((file) => file.toLowerCase() === path.toLowerCase()))
      return 'the database';
  }
  const found = await ifExists(stat(path));
  if (!found) return undefined;
  if (!found.isFile()) return found.isDirectory() ? 'a folder' : 'not a plain file';
  if (/\.wal$/i.test(path)) return 'a part of a database';
  const file = await openLogFile(path);
  try {
    if ((await file.read(8, 4)).toString('latin1') === 'DUCK') return 'a database';
    return ['other', 'not-written'].includes((await identify(file)).kind) ? undefined : 'a usage log';
  } finally {
    await file.close();
  }
}

/** Gives the path to write to. Call it before the database is opened: reading that file would drop DuckDB's lock. */
export async function checkOut(given: string, db: DatabaseTarget): Promise<string> {
  if (given.trim() === '') throw new UsageError('--out is empty. Name a file, or - for standard output.');
  try {
    const path = await realTarget(given);
    const what = /[/\\]$/.test(given) ? 'a folder' : await precious(path, db);
    if (what) throw new UsageError(`--out ${given} is ${what}, and was left as it is. Name another file.`);
    return path;
  } catch (error) {
    throw error instanceof UsageError ? error : unwritable(given, error);
  }
}

function unwritable(path: string, cause: unknown): EtlError {
  return new EtlError(`${path} was not written: ${describeError(cause).replace(/\.$/, '')}.`, { cause });
}

/**
 * `write` makes the file in a private folder beside `path`, where it may also keep scratch files. Only a whole file
 * takes the name, so whatever fails, an earlier one stays. A kill leaves the folder, with no more than the file holds.
 */
export async function replaceFile(
  path: string,
  write: (unfinished: string) => Promise<void>,
  signal?: AbortSignal,
): Promise<void> {
  let folder: string | undefined;
  const removeAtOnce = (): void => {
    try {
      if (folder) rmSync(folder, { recursive: true, force: true });
    } catch {
      // Windows keeps a file that is open. It goes once `write` has stopped.
    }
  };
  signal?.addEventListener('abort', removeAtOnce);
  try {
    await mkdir(dirname(path), { recursive: true });
    folder = await mkdtemp(join(dirname(path), '.moss-etl-unfinished-'));
    const unfinished = join(folder, 'out');
    await write(unfinished);
    signal?.throwIfAborted();
    const handle = await open(unfinished, 'r+');
    await handle.sync().finally(() => handle.close());
    const earlier = await ifExists(stat(path));
    if (earlier) await chmod(unfinished, earlier.mode);
    await rename(unfinished, path);
  } catch (error) {
    throw unwritable(path, signal?.aborted ? 'the command was interrupted' : error);
  } finally {
    signal?.removeEventListener('abort', removeAtOnce);
    if (folder) await rm(folder, { recursive: true, force: true });
  }
}
