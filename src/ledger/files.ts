import { createHash } from 'node:crypto';
import { hostname } from 'node:os';
import type { Day } from '../core/day.js';
import type { Session } from '../store/database.js';
import { query, runForList, withList } from '../store/sql.js';

/**
 * `loading` is read in part. `failed` could not be read or was stopped by `fail`. `set aside` needs a person.
 * `gone` left its place by other means than a retirement.
 */
export type FileState =
  'loading' | 'loaded' | 'skipped' | 'set aside' | 'failed' | 'dismissed' | 'archived' | 'deleted' | 'gone';

/** The columns of `internal.files` that tell whether a file must be read. */
export type KnownFile = {
  path: string;
  day: Day | null;
  state: FileState;
  reason: string | null;
  file_id: number | null;
  size: number;
  stamp: string;
  settings: string;
  provisional: boolean;
  trailing_zeros: number;
};

/** The columns that matter only once it must. */
export type FileProgress = {
  row_count: number;
  first_offset: number | null;
  last_offset: number | null;
  new_hits_time: Date | null;
};

export type FileRow = KnownFile & FileProgress & { server: string | null; archive_path: string | null };

export const MACHINE: string = hostname().toLowerCase();

export function pathKey(path: string, machine = MACHINE): string {
  return createHash('sha256').update(`${machine}\0${path}`).digest('hex').slice(0, 32);
}

/** This machine's files, by real path. */
export async function readKnownFiles(db: Session): Promise<Map<string, KnownFile>> {
  const rows = await db.rows<KnownFile>(query('files-of-machine'), { machine: MACHINE });
  return new Map(rows.map((row) => [row.path, row]));
}

export async function readFileProgress(db: Session, paths: string[]): Promise<Map<string, FileProgress>> {
  const progress = new Map<string, FileProgress>();
  const keys = paths.map((path) => pathKey(path));
  for (const sql of withList(query('files-by-key'), keys)) {
    for (const { path, ...rest } of await db.rows<FileProgress & { path: string }>(sql)) progress.set(path, rest);
  }
  return progress;
}

export function setFileState(
  session: Session,
  keys: string[],
  change: { state: FileState; reason: string | null; execution_id: number },
): Promise<void> {
  return runForList(session, query('set-file-state'), keys, change);
}
