import type { ByteSource } from './byte-source.js';
import { CHUNK_BYTES } from './chunk.js';

/** The decoder's next chunk starts inside its last one, by at most the record that was cut. Few are longer than this. */
const OVERLAP_BYTES = 16 * 1024;
/** One read serves this many chunks, since each read also costs a check that the file is unchanged. */
const BLOCK_BYTES = 2 * CHUNK_BYTES + 3 * OVERLAP_BYTES;

interface Block {
  position: number;
  bytes: Promise<Buffer>;
}

/** The source, with its next block read while the chunks of one are being decoded. Call `settle` before closing it. */
export function prefetching(source: ByteSource): ByteSource & { settle(): Promise<unknown> } {
  let current: Block | undefined;
  let next: Block | undefined;
  const settle = async (): Promise<unknown> => next?.bytes.catch(() => undefined);
  const fetch = (position: number): Block => ({ position, bytes: source.read(position, BLOCK_BYTES) });
  const holds = (block: Block | undefined, position: number): block is Block =>
    block !== undefined && position >= block.position && position + CHUNK_BYTES <= block.position + BLOCK_BYTES;

  const read = async (position: number, length: number): Promise<Buffer> => {
    // Any other read is a look at one place, and no part of a pass through the file.
    if (length !== CHUNK_BYTES) return source.read(position, length);
    if (!holds(current, position)) {
      await settle();
      current = holds(next, position) ? next : fetch(position);
      await current.bytes;
      const end = position + 2 * CHUNK_BYTES;
      next = end < source.size ? fetch(end - 2 * OVERLAP_BYTES) : undefined;
      // Its failure is met when its bytes are asked for.
      void settle();
    }
    const skip = position - current.position;
    return (await current.bytes).subarray(skip, skip + length);
  };
  return { size: source.size, read, settle };
}
