import { CHUNK_BYTES } from '../formats/wss/decoder.js';
import type { ByteSource } from '../model/byte-source.js';

/** The decoder's next chunk starts inside its last one, by at most the record that was cut. Few are longer than this. */
const OVERLAP_BYTES = 16 * 1024;

/** The source, with the chunk after each one read while that one is being decoded. Call `settle` before closing it. */
export function prefetching(source: ByteSource): ByteSource & { settle(): Promise<unknown> } {
  let ahead: { position: number; length: number; bytes: Promise<Buffer> } | undefined;
  const settle = async (): Promise<unknown> => ahead?.bytes.catch(() => undefined);
  const read = async (position: number, length: number): Promise<Buffer> => {
    // A shorter read is a look at one place, and no part of a pass through the file.
    if (length < CHUNK_BYTES) return source.read(position, length);
    await settle();
    const skip = position - (ahead?.position ?? 0);
    const bytes =
      ahead && skip >= 0 && skip + length <= ahead.length
        ? (await ahead.bytes).subarray(skip, skip + length)
        : await source.read(position, length);
    const next = { position: position + length - OVERLAP_BYTES, length: length + OVERLAP_BYTES };
    ahead = position + length < source.size ? { ...next, bytes: source.read(next.position, next.length) } : undefined;
    // Its failure is met when its bytes are asked for.
    void settle();
    return bytes;
  };
  return { size: source.size, read, settle };
}
