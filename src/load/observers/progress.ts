import type { FileTask, LoadEvent, LoadObserver } from '../events.js';
import { rowsRead } from '../row-counts.js';
import type { Tally } from './summary.js';

export interface Progress {
  files: number;
  totalFiles: number;
  bytes: number;
  totalBytes: number;
  /** Records read so far. */
  rows: number;
}

/** Works out how far a load is, for the progress bar and the log. */
export class ProgressMeter implements LoadObserver {
  /** For each file, the size of all before it. */
  private readonly bytesBefore = new Map<FileTask, number>();
  private totalBytes = 0;
  private rows = 0;

  constructor(
    private readonly tally: Tally,
    private readonly report: (progress: Progress) => void,
  ) {}

  on(event: LoadEvent): void {
    if (event.type === 'files-began') {
      for (const task of event.tasks) {
        this.bytesBefore.set(task, this.totalBytes);
        this.totalBytes += task.plan.input.size;
      }
    } else if (event.type === 'file-progressed') {
      const { task, offset, pendingRows } = event;
      const { size } = task.plan.input;
      // The batch that is being written is in neither count, and the figure must not fall.
      this.rows = Math.max(this.rows, rowsRead(this.tally.rows) + pendingRows);
      this.report({
        files: task.pass - (offset < size ? 1 : 0),
        totalFiles: this.bytesBefore.size,
        bytes: (this.bytesBefore.get(task) ?? 0) + Math.min(offset, size),
        totalBytes: this.totalBytes,
        rows: this.rows,
      });
    }
  }
}
