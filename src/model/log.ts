import type { Day } from '../core/day.js';

/**
 * A log is what several files may be copies of. This is its row of `internal.logs`.
 * While a load runs it is ahead of the database, and `file_id` is 0 until its first commit.
 */
export type Log = {
  file_id: number;
  /** The day that it is filed under, and whose lock guards it. */
  day: Day;
  /** No hit of it is before or after these days. They differ from `day` when it spans days. */
  first_day: Day;
  last_day: Day;
  /** Its GUID or `W3SVC` folder, in lower case. */
  web_application: string | null;
  /** The `--host` of its source. */
  host: string | null;
  server: string | null;
  /** Where it was first seen. */
  path: string;
  format: string;
  layout: string;
  /** The encodings that its text was decoded with, joined by commas. Empty when they are not known. */
  encodings: string;
  last_offset: number;
  record_count: number;
  row_count: number;
  pruned_count: number;
  rejection_count: number;
  /** A sample of its records, by which a copy is found under any day. Null until it has been taken. */
  fingerprints: Buffer | null;
  execution_id: number;
};

export function sameServer(one: string | null | undefined, other: string | null | undefined): boolean {
  return one?.toLowerCase() === other?.toLowerCase();
}

export function encodingsOf({ encodings }: Pick<Log, 'encodings'>): string[] {
  return encodings === '' ? [] : encodings.split(',');
}
