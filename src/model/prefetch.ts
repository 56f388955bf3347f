import { setImmediate } from 'node:timers/promises';
import type { BlockPool } from './block-pool.js';
import type { ByteSource } from './byte-source.js';
import { CHUNK_BYTES } from './chunk.js';

/** The decoder's next chunk starts inside its last one, by at most the record that was cut. Few are longer than this. */
const OVERLAP_BYTES = 16 * 1024;
/** One read serves this many chunks, since each read also costs a check that the file is unchanged. */
const BLOCK_CHUNKS = 4;
const BLOCK_BYTES = BLOCK_CHUNKS * CHUNK_BYTES + (BLOCK_CHUNKS + 1) * OVERLAP_BYTES;

interface Block {
  position: number;
  bytes: Promise<Buffer>;
}

/** Reads the windows of one pass through a file. The next block is read while the windows of one are being decoded. */
export class Prefetcher {
  private current: Block | undefined;
  private next: Block | undefined;

  /** With a pool, a window's bytes last only until the next window is asked for, unless the pool is told to keep them. */
  constructor(
    private readonly source: ByteSource,
    private readonly pool?: BlockPool,
  ) {}

  async window(position: number, length: number): Promise<Buffer> {
    if (length > CHUNK_BYTES) return this.source.read(position, length);
    // The next block's read, and the store's statements, each go on only when this thread takes their answer.
    if (this.next) await setImmediate();
    const block = holds(this.current, position) ? this.current : await this.moveTo(position);
    const skip = position - block.position;
    return (await block.bytes).subarray(skip, skip + length);
  }

  /** Call it before closing the source. A block's failure is met when its bytes are asked for. */
  async settle(): Promise<void> {
    await this.next?.bytes.catch(() => undefined);
  }

  private async moveTo(position: number): Promise<Block> {
    await this.settle();
    const passed = this.current;
    const block = holds(this.next, position) ? this.next : this.fetch(position);
    await block.bytes;
    this.current = block;
    // Not before now: the source may look at one read's bytes again until the next read has ended.
    if (passed) this.pool?.giveBack(await passed.bytes);
    const end = position + BLOCK_CHUNKS * CHUNK_BYTES;
    this.next = end < this.source.size ? this.fetch(end - BLOCK_CHUNKS * OVERLAP_BYTES) : undefined;
    void this.settle();
    return block;
  }

  private fetch(position: number): Block {
    return { position, bytes: this.source.read(position, BLOCK_BYTES, this.pool?.take(BLOCK_BYTES)) };
  }
}

function holds(block: Block | undefined, position: number): block is Block {
  return block !== undefined && position >= block.position && position + CHUNK_BYTES <= block.position + BLOCK_BYTES;
}
