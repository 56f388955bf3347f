import { counted, grouped } from '../core/text.js';
import type { Step } from '../runs/logging/step.js';
import type { LoadContext } from './context.js';
import type { Job } from './job.js';
import { type Progress, rowsRead } from './summary.js';
import type { Batch } from './writer.js';

const EVENT_EVERY_MS = 1000;

/** Tells the host and the log how far a load is. */
export class Meter {
  /** For each job, the size of all before it. */
  private readonly before = new Map<Job, number>();
  private totalBytes = 0;
  private rows = 0;
  private toldAt: number;

  constructor(
    private readonly context: LoadContext,
    private readonly container: Step,
    jobs: Job[],
  ) {
    for (const job of jobs) {
      this.before.set(job, this.totalBytes);
      this.totalBytes += job.plan.file.size;
    }
    this.toldAt = container.startTime;
  }

  reach(job: Job, offset: number, batch: Batch): void {
    const { host, tally } = this.context;
    const { size } = job.plan.file;
    // The batch that is being written is in neither count, and the figure must not fall.
    this.rows = Math.max(this.rows, rowsRead(tally.rows) + rowsRead(batch.counts));
    const progress: Progress = {
      files: job.pass - (offset < size ? 1 : 0),
      totalFiles: this.before.size,
      bytes: (this.before.get(job) ?? 0) + Math.min(offset, size),
      totalBytes: this.totalBytes,
      rows: this.rows,
    };
    host.onProgress?.(progress);
    if (host.clock.now() - this.toldAt < EVENT_EVERY_MS) return;
    this.toldAt = host.clock.now();
    const message = `${grouped(progress.files)} of ${counted(progress.totalFiles, 'file')}, ${counted(this.rows, 'row')}.`;
    const dataCode = Math.floor((100 * progress.bytes) / Math.max(1, progress.totalBytes));
    this.container.emit('OnProgress', message, { dataCode });
  }
}
