import type { RowCounts } from '../runs/run.js';

export interface FileCounts {
  /** `loaded + unchanged + skipped + failed`. */
  found: number;
  /** Was read. */
  loaded: number;
  unchanged: number;
  /** Not a usage log, not written yet, not asked for or not reached. */
  skipped: number;
  /** Unreadable or set aside. */
  failed: number;
  archived: number;
  deleted: number;
}

/** What `load --json` prints. */
export interface Summary {
  /** Null for a dry run, and for a run that never reached its database. */
  executionId: number | null;
  /** `completed`: it finished, but rejected a record, or a file, source or log provider failed. */
  status: 'succeeded' | 'completed' | 'failed' | 'canceled';
  files: FileCounts;
  /** `read = inserted + bounced + rejected`. A damaged span counts as one. */
  rows: RowCounts & { read: number };
}

export interface LoadResult extends Summary {
  /** Why the status is `failed`. */
  error?: Error;
  /** The blackout window or a signal stopped the run with this many files to go. */
  filesLeft: number;
  /** The blackout window stopped the run with files still to load or retire. */
  cutShort: boolean;
  /** What `--retain` removed, or would. */
  pruned: string[];
  /** Why files were skipped, and why loaded ones were not retired: a count for each reason. */
  skipped: Record<string, number>;
  kept: Record<string, number>;
  /** In a dry run, what would happen to each file. */
  planned: string[];
}

export interface Progress {
  files: number;
  totalFiles: number;
  bytes: number;
  totalBytes: number;
  /** Records read so far. */
  rows: number;
}

export function noRows(): RowCounts {
  return { inserted: 0, bounced: 0, rejected: 0 };
}

export function addRows(sum: RowCounts, more: RowCounts): void {
  sum.inserted += more.inserted;
  sum.bounced += more.bounced;
  sum.rejected += more.rejected;
}

export function rowsRead({ inserted, bounced, rejected }: RowCounts): number {
  return inserted + bounced + rejected;
}

/** The counts of a run so far. Rows and files enter only once they are committed. */
export class Tally {
  readonly files = { found: 0, loaded: 0, unchanged: 0, failed: 0, archived: 0, deleted: 0 };
  readonly rows = noRows();
  readonly skipped: Record<string, number> = {};
  readonly kept: Record<string, number> = {};
  readonly planned: string[] = [];
  /** Failures that belong to no file's count: a source, a folder, a move, an alert. */
  problems = 0;
  cutShort = false;

  get clean(): boolean {
    return this.problems + this.files.failed + this.rows.rejected === 0;
  }

  skip(reason: string): void {
    this.skipped[reason] = (this.skipped[reason] ?? 0) + 1;
  }

  keep(reason: string): void {
    this.kept[reason] = (this.kept[reason] ?? 0) + 1;
  }

  result(executionId: number | null, status: Summary['status'], error?: Error): LoadResult {
    const { found, loaded, unchanged, failed, archived, deleted } = this.files;
    const skipped = found - loaded - unchanged - failed;
    return {
      executionId,
      status,
      files: { found, loaded, unchanged, skipped, failed, archived, deleted },
      rows: { read: rowsRead(this.rows), ...this.rows },
      error,
      filesLeft: Object.values(this.skipped).reduce((left, count) => left - count, skipped),
      cutShort: this.cutShort,
      pruned: [],
      skipped: this.skipped,
      kept: this.kept,
      planned: this.planned,
    };
  }
}

export function summaryOf({ executionId, status, files, rows }: Summary): Summary {
  return { executionId, status, files, rows };
}
