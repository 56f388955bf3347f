import type { Input, OpenInput } from './input.js';

/** Packed logs take memory or temporary space while they wait. Past this much, only the next one is opened early. */
const MOST_INFLATED_BYTES = 64 * 2 ** 20;
/** A `.gz` does not tell its size beforehand. */
const LIKELY_EXPANSION = 15;
/** What a packed log counts for at the least, since it has an inflater too, and a `.gz` may hold much more. */
const LEAST_INFLATED_BYTES = 4 * 2 ** 20;

/** Opens files ahead of their turn, so that a slow share's waits, and the inflating of packed logs, overlap. */
export class ReadAhead {
  private readonly opening: { file: Promise<OpenInput>; inflated: number }[] = [];
  private readonly closing = new AbortController();
  private started = 0;

  constructor(
    private readonly inputs: Input[],
    private readonly atOnce: number,
  ) {}

  /** The next file in order. The caller closes it. */
  next(): Promise<OpenInput> {
    const { opening, inputs } = this;
    while (opening.length < this.atOnce && this.started < inputs.length) {
      const inflated = inflatedSize(inputs[this.started]);
      const total = opening.reduce((sum, other) => sum + other.inflated, inflated);
      if (opening.length >= 2 && total > MOST_INFLATED_BYTES) break;
      const file = inputs[this.started++].open(this.closing.signal);
      // Its failure is met when its turn comes.
      file.catch(() => undefined);
      opening.push({ file, inflated });
    }
    return opening.splice(0, 1)[0].file;
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.allSettled(this.opening.splice(0).map(async ({ file }) => (await file).close()));
  }
}

function inflatedSize({ key, size, container }: Input): number {
  if (!container.packed) return 0;
  return Math.max(LEAST_INFLATED_BYTES, key === container.path ? size * LIKELY_EXPANSION : size);
}
