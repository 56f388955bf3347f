import type { Clock } from '../../core/clock.js';
import { clearRunningLoad, noteRunningLoad, type RunningLoad } from '../../health/running-load.js';
import type { LoadEvent, LoadObserver } from '../events.js';
import type { Progress } from './progress.js';

const WRITE_EVERY_MS = 1000;

/** Keeps the note beside a DuckDB file up to date, from which others learn how far the load is. */
export class RunningNote implements LoadObserver {
  private progress: Progress | undefined;
  private writeTime = 0;
  private ended = false;

  constructor(
    private readonly database: string,
    private readonly load: Omit<RunningLoad, 'progress' | 'progressTime'>,
    private readonly clock: Clock,
  ) {
    this.write();
  }

  onProgress(progress: Progress): void {
    const isFirst = this.progress === undefined;
    this.progress = progress;
    if (isFirst) this.write();
  }

  on({ type }: LoadEvent): void {
    if (type !== 'waiting' && Math.abs(this.clock.now() - this.writeTime) >= WRITE_EVERY_MS) this.write();
  }

  /** Call it before the database is closed: after that, the note may be the next load's. */
  end(): void {
    this.ended = true;
    clearRunningLoad(this.database);
  }

  private write(): void {
    if (this.ended) return;
    this.writeTime = this.clock.now();
    noteRunningLoad(this.database, { ...this.load, progressTime: this.writeTime, progress: this.progress });
  }
}
