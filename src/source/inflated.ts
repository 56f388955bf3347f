// A packed log is inflated to its end, and its checksum is checked, before any of it is read as a log.
import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describeError } from '../core/errors.js';
import { bufferSource } from '../model/byte-source.js';
import type { OpenInput } from './input.js';
import { MAX_FILE_BYTES, UnreadableError } from './log-file.js';

/** A larger log goes to a temporary file. */
export const IN_MEMORY_BYTES = 16 * 2 ** 20;
/** How much is read or inflated in one call. Each call must wait for a turn of the main thread, which is busy loading. */
export const STEP_BYTES = 4 * 2 ** 20;

/** Logs shrink 10 to 30 times, and under 100 times when they hold only probes. Small ones may be padded with zeros. */
const MOST_EXPANSION = 250;
const FREE_BYTES = 256 * 2 ** 20;

/** Which limit is passed, if logs of `total` bytes, of which one has `largest`, come from `packed` bytes. */
export function limitPassed(packed: number, total: number, largest = total): string | undefined {
  if (largest > MAX_FILE_BYTES) return `a log in it is larger than ${MAX_FILE_BYTES / 2 ** 30} GiB`;
  return total > FREE_BYTES + packed * MOST_EXPANSION
    ? `it expands to more than ${MOST_EXPANSION} times its size`
    : undefined;
}

export function isZlibError(error: unknown): boolean {
  return /^Z_(DATA_ERROR|BUF_ERROR|NEED_DICT)$/.test((error as { code?: string } | undefined)?.code ?? '');
}

/** Keeps all that `pieces` gives. If they end with an error, as they do for a wrong checksum, nothing is kept. */
export async function keepInflated(pieces: AsyncIterable<Buffer>, stamp: string): Promise<OpenInput> {
  const held: Buffer[] = [];
  let size = 0;
  let file: FileHandle | undefined;
  try {
    for await (const piece of pieces) {
      held.push(piece);
      size += piece.length;
      if (size <= IN_MEMORY_BYTES) continue;
      file ??= await namelessFile().catch(noRoom);
      for (const bytes of held.splice(0)) await file.writeFile(bytes).catch(noRoom);
    }
  } catch (error) {
    await file?.close();
    throw error;
  }
  if (file) return temporaryInput(file, size, stamp);
  return { ...bufferSource(held.length === 1 ? held[0] : Buffer.concat(held)), stamp, close: async () => undefined };
}

/** It loses its name while it is empty. So nobody else can open it, and the system frees it even after a kill. */
async function namelessFile(): Promise<FileHandle> {
  const path = join(tmpdir(), `moss-etl-${randomUUID()}`);
  const file = await open(path, 'wx+', 0o600);
  await unlink(path).catch(async (error: unknown) => {
    await file.close();
    throw error;
  });
  return file;
}

function temporaryInput(file: FileHandle, size: number, stamp: string): OpenInput {
  const read = async (position: number, length: number): Promise<Buffer> => {
    const bytes = Buffer.allocUnsafeSlow(Math.max(0, Math.min(length, size - position)));
    const { bytesRead } = await file.read(bytes, 0, bytes.length, position).catch(noRoom);
    return bytesRead === bytes.length ? bytes : noRoom('it was read back short');
  };
  return { size, stamp, read, close: () => file.close() };
}

function noRoom(error: unknown): never {
  throw new UnreadableError(`it can't be unpacked in the temporary folder ${tmpdir()}: ${describeError(error)}`);
}
