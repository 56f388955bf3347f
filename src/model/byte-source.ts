/** A log's bytes, wherever they are. `size` is fixed when it is opened: what is appended later is not seen. */
export interface ByteSource {
  readonly size: number;
  /**
   * Gives fewer than `length` bytes only at the end. A source on disk reads them into `into`, where that is given.
   * Leave that buffer as it is until the next read has ended.
   */
  read(position: number, length: number, into?: Buffer): Promise<Buffer>;
}

export function bufferSource(bytes: Buffer): ByteSource {
  return { size: bytes.length, read: async (position, length) => bytes.subarray(position, position + length) };
}

const ZEROS = Buffer.alloc(1024 * 1024);

/** The offset after the last byte that is not zero, or `floor` when only zeros follow that. */
export async function contentEnd(source: ByteSource, floor: number): Promise<number> {
  // Most files have no zeros at their end, so the first read is small.
  for (let end = source.size, step = 4096; end > floor; end -= step, step = ZEROS.length) {
    const start = Math.max(floor, end - step);
    const bytes = await source.read(start, end - start);
    if (!bytes.equals(ZEROS.subarray(0, bytes.length))) return start + bytes.findLastIndex((byte) => byte !== 0) + 1;
  }
  return floor;
}
