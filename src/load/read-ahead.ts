import { type LogFile, openLogFile } from '../source/log-file.js';

/** Opens files a few ahead of their turn, so that a slow share's waits overlap. */
export class ReadAhead {
  private readonly opening: Promise<LogFile>[] = [];
  private started = 0;

  constructor(
    private readonly paths: string[],
    private readonly atOnce: number,
  ) {}

  /** The next file in order. The caller closes it. */
  next(): Promise<LogFile> {
    while (this.opening.length < this.atOnce && this.started < this.paths.length) {
      const file = openLogFile(this.paths[this.started++]);
      // Its failure is met when its turn comes.
      file.catch(() => undefined);
      this.opening.push(file);
    }
    return this.opening.shift() as Promise<LogFile>;
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.opening.splice(0).map(async (file) => (await file).close()));
  }
}
