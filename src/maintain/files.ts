import { resolve } from 'node:path';
import { EtlError, UsageError } from '../core/errors.js';
import { MACHINE, reasonInWords } from '../ledger/files.js';
import { FILE_STATES, type FileState } from '../model/file.js';
import { resultOf } from '../output/cells.js';
import type { Settings } from '../settings/settings.js';
import { locate } from '../source/packed-path.js';
import type { Database, ResultSet } from '../store/database.js';
import { allFiles, filesAtPath, type StoredFileRow } from '../store/queries/files.js';

const COLUMNS = ['file_id', 'path', 'day', 'server', 'rows', 'state', 'reason', 'archive_path', 'machine'] as const;

/** The values of `--state`, each of which may be a list. `set-aside` needs no quotes in a shell. */
export function readStates(given: string[]): FileState[] {
  const letters = (text: string): string => text.toLowerCase().replace(/[\s_-]/g, '');
  return given
    .flatMap((list) => list.split(','))
    .map((name) => {
      const state = FILE_STATES.find((known) => letters(known) === letters(name));
      if (!state)
        throw new UsageError(`--state must be one of: ${FILE_STATES.join(', ').replace('set aside', 'set-aside')}.`);
      return state;
    });
}

export async function listFiles(db: Database, settings: Settings, states?: FileState[]): Promise<ResultSet> {
  const files = await db.rows(allFiles(states));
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
