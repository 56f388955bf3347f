import type { Input, OpenInput } from '../source/input.js';

/** Opens files a few ahead of their turn, so that a slow share's waits overlap. */
export class ReadAhead {
  private readonly opening: Promise<OpenInput>[] = [];
  private started = 0;

  constructor(
    private readonly inputs: Input[],
    private readonly atOnce: number,
  ) {}

  /** The next file in order. The caller closes it. */
  next(): Promise<OpenInput> {
    while (this.opening.length < this.atOnce && this.started < this.inputs.length) {
      const file = this.inputs[this.started++].open();
      // Its failure is met when its turn comes.
      file.catch(() => undefined);
      this.opening.push(file);
    }
    return this.opening.shift() as Promise<OpenInput>;
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.opening.splice(0).map(async (file) => (await file).close()));
  }
}
