import { resolve } from 'node:path';
import { EtlError, UsageError } from '../core/errors.js';
import type { Host } from '../core/host.js';
import { MACHINE, reasonInWords } from '../ledger/files.js';
import { resultOf } from '../output/cells.js';
import { recorded } from '../runs/recorded.js';
import { retryPolicyOf, type Settings } from '../settings/settings.js';
import { locate } from '../source/packed-path.js';
import type { Database, ResultSet } from '../store/database.js';
import { withDatabase } from '../store/open.js';
import { allFiles, filesAtPath, type StoredFileRow, setFileState } from '../store/queries/files.js';

const COLUMNS = ['file_id', 'path', 'day', 'server', 'rows', 'state', 'reason', 'archive_path', 'machine'] as const;

export async function listFiles(db: Database, settings: Settings): Promise<ResultSet> {
  const files = await db.rows(allFiles());
  return resultOf(
    [...COLUMNS],
    files.map((file) => ({ ...file, rows: file.row_count, reason: reasonInWords(file, settings.command) })),
  );
}

/** What a path that a person gave may stand for: its real path here, or another machine's as `files` lists it. */
export async function spellingsOf(given: string): Promise<string[]> {
  return [
    ...new Set([
      await locate(given).then(
        ({ real }) => real,
        () => resolve(given),
      ),
      given,
    ]),
  ];
}

/** A mistyped path must not look like a file with nothing to show, so it is an error. */
export function unknownFile(path: string): EtlError {
  return new EtlError(`${path} is not a known file. "moss-etl files" lists them.`);
}

/** The file at a path that waits for the decision in hand. Of several machines' files, this machine's comes first. */
export async function findFile(
  db: Database,
  given: string,
  waits: (file: StoredFileRow) => boolean,
): Promise<StoredFileRow> {
  const paths = await spellingsOf(given);
  const files: StoredFileRow[] = [];
  for (const path of paths) files.push(...(await db.rows(filesAtPath(path))).filter((file) => file.path === path));
  if (files.length === 0) throw unknownFile(paths[0]);
  const waiting = files.filter(waits);
  if (waiting.length === 0) throw new EtlError(`${paths[0]} is not set aside: its state is "${files[0].state}".`);
  return waiting.find(({ machine }) => machine === MACHINE) ?? waiting[0];
}

/** Gives up a file that is set aside or failed. */
export async function dismissFile(settings: Settings, host: Host, given: string, reason: string): Promise<string> {
  if (reason.trim() === '') throw new UsageError('--reason is empty. Say why, for the record.');
  return withDatabase(settings.db, 'write', retryPolicyOf(settings, host), async (db) => {
    const file = await findFile(db, given, ({ state }) => state === 'set aside' || state === 'failed');
    const { path, path_key, state } = file;
    return recorded('dismiss', db, settings, host, async (run) => {
      await db.run(setFileState([path_key], 'dismissed', 'dismissed', reason, run.id));
      run.root.emit(
        'OnInformation',
        `${path} is dismissed: ${reason}. It was ${state}: ${reasonInWords(file, settings.command)}`,
      );
      return `Dismissed ${path}. It is skipped while its size stays the same, and is never retired.`;
    });
  });
}
