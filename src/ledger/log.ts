import type { Day } from '../core/day.js';

/** A row of `internal.logs`. While a load runs it is ahead of the database, and `file_id` is 0 until its first commit. */
export type Log = {
  file_id: number;
  day: Day;
  web_application: string | null;
  server: string | null;
  path: string;
  wss_version: 2 | 3;
  header_bytes: number;
  block_at: number;
  last_offset: number;
  record_count: number;
  row_count: number;
  pruned_count: number;
  rejection_count: number;
  execution_id: number;
};

export function sameServer(one: string | null | undefined, other: string | null | undefined): boolean {
  return one?.toLowerCase() === other?.toLowerCase();
}

/** Whoever changes a day's rows or ledger holds this lock, and reads that ledger only after taking it. */
export function dayLock(day: Day | undefined): string {
  return `moss-etl day ${day ?? 'unknown'}`;
}
