// A packed log is inflated to its end, and its checksum is checked, before any of it is read as a log.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describeError } from '../core/errors.js';
import { bufferSource } from '../model/byte-source.js';
import type { OpenInput } from './input.js';
import { MAX_FILE_BYTES, readAt, UnreadableError } from './log-file.js';

const [append, close] = [promisify(fs.writeFile), promisify(fs.close)];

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
  let file: number | undefined;
  try {
    for await (const piece of pieces) {
      held.push(piece);
      size += piece.length;
      if (size <= IN_MEMORY_BYTES) continue;
      file ??= namelessFile();
      for (const bytes of held.splice(0)) await append(file, bytes).catch(noRoom);
    }
  } catch (error) {
    if (file !== undefined) await close(file);
    throw error;
  }
  if (file !== undefined) return temporaryInput(file, size, stamp);
  return { ...bufferSource(held.length === 1 ? held[0] : Buffer.concat(held)), stamp, close: async () => undefined };
}

/**
 * It loses its name while it is empty. So nobody else can open it, and the system frees it even after a kill. The calls
 * are synchronous so that no other work, during which a kill might come, runs between them.
 */
function namelessFile(): number {
  const path = join(tmpdir(), `moss-etl-${randomUUID()}`);
  let file: number | undefined;
  try {
    file = fs.openSync(path, 'wx+', 0o600);
    fs.unlinkSync(path);
    return file;
  } catch (error) {
    if (file !== undefined) fs.closeSync(file);
    return noRoom(error);
  }
}

function temporaryInput(file: number, size: number, stamp: string): OpenInput {
  let closing: Promise<void> | undefined;
  return {
    size,
    stamp,
    read: (position, length, into) => readAt(file, position, Math.max(0, Math.min(length, size - position)), into),
    close() {
      closing ??= close(file);
      return closing;
    },
  };
}

function noRoom(error: unknown): never {
  throw new UnreadableError(`it can't be unpacked in the temporary folder ${tmpdir()}: ${describeError(error)}`);
}
