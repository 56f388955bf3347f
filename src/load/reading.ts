import type { Clock } from '../core/clock.js';
import { type Chunk, decode, type Tail } from '../formats/wss/decoder.js';
import type { Layout } from '../formats/wss/layout.js';
import type { ByteSource } from '../model/byte-source.js';
import { ChangedError } from '../source/log-file.js';
import { prefetching } from '../source/prefetch.js';

/**
 * A file's records from some offset on. It can be gone through twice, once to tell which log it is and once to load
 * it, and the second time it gives the same records or fails. A file of one chunk is decoded only once.
 */
export class Reading {
  records = 0;
  spans = 0;
  firstOffset: number | null = null;
  lastOffset: number | null = null;
  /** Known once the end is reached. */
  tail: Tail | undefined;
  /** Milliseconds spent waiting for the disk, and in all on making chunks. */
  readTime = 0;
  busyTime = 0;
  private only: Chunk | undefined;
  private readonly digests: number[] = [];

  constructor(
    private readonly source: ByteSource,
    private readonly layout: Layout,
    private readonly clock: Clock,
    readonly from?: number,
  ) {}

  async *chunks(): AsyncGenerator<Chunk> {
    if (this.only) {
      yield this.only;
      return;
    }
    const source = prefetching(this.source);
    try {
      yield* this.decodeFrom(source);
    } finally {
      await source.settle();
    }
  }

  private async *decodeFrom(source: ByteSource): AsyncGenerator<Chunk> {
    const { clock } = this;
    const read = async (position: number, length: number): Promise<Buffer> => {
      const start = clock.now();
      const bytes = await source.read(position, length);
      this.readTime += clock.now() - start;
      return bytes;
    };
    let number = 0;
    let start = clock.now();
    for await (const chunk of decode({ size: source.size, read }, this.layout, { from: this.from })) {
      const digest = digestOf(chunk);
      if (number === this.digests.length) this.note(chunk, digest);
      if (this.digests[number++] !== digest) throw new ChangedError();
      this.busyTime += clock.now() - start;
      yield chunk;
      start = clock.now();
    }
  }

  private note(chunk: Chunk, digest: number): void {
    if (this.digests.push(digest) === 1 && chunk.tail) this.only = chunk;
    this.records += chunk.count;
    this.spans += chunk.spans.length;
    this.tail = chunk.tail;
    if (chunk.count === 0) return;
    this.firstOffset ??= chunk.base + chunk.starts[0];
    this.lastOffset = chunk.base + chunk.starts[chunk.count - 1];
  }
}

function digestOf({ base, count, starts, checksums, tail }: Chunk): number {
  let digest = (base + (tail ? 1 : 0)) | 0;
  for (let index = 0; index < count; index++)
    digest = (Math.imul(digest ^ starts[index], 0x01000193) + checksums[index]) | 0;
  return digest;
}
