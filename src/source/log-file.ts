import fs from 'node:fs';
import { promisify } from 'node:util';
import { describeError, EtlError, errorCode } from '../core/errors.js';
import { type ByteSource, bufferSource } from '../model/byte-source.js';
import { stampOf } from './find.js';

/** Past any real log, which holds about a million hits. */
const MAX_FILE_BYTES = 64 * 2 ** 30;
/** A file up to this size is read at once and closed. */
const SMALL_BYTES = 1024 * 1024;

// Plain descriptors: a `FileHandle` costs more than reading a small file does.
const [open, fstat, read, close] = [promisify(fs.open), promisify(fs.fstat), promisify(fs.read), promisify(fs.close)];

export class UnreadableError extends EtlError {
  readonly missing: boolean;

  constructor(cause: unknown) {
    super(`It can't be read: ${describeError(cause)}.`, { cause });
    this.missing = errorCode(cause) === 'ENOENT';
  }
}

/** The file was cut or rewritten while it was being read. */
export class ChangedError extends EtlError {
  constructor() {
    super('It changed while it was being read. The next run tries again.');
  }
}

export interface LogFile extends ByteSource {
  /** Taken before the first read, so that any later change shows in the next run. */
  readonly stamp: string;
  close(): Promise<void>;
}

export async function openLogFile(path: string): Promise<LogFile> {
  let descriptor: number | undefined;
  const release = async (): Promise<void> => {
    const closing = descriptor;
    descriptor = undefined;
    if (closing !== undefined) await close(closing).catch(() => undefined);
  };
  try {
    const file = await open(path, 'r');
    descriptor = file;
    const stats = await fstat(file, { bigint: true });
    const size = Number(stats.size);
    const stamp = stampOf(stats);
    if (size > MAX_FILE_BYTES)
      throw new Error(`it is larger than ${MAX_FILE_BYTES / 2 ** 30} GiB, which no usage log is`);
    const readAt = (position: number, length: number): Promise<Buffer> =>
      readExactly(file, position, Math.max(0, Math.min(length, size - position)));
    if (size > SMALL_BYTES) return { size, stamp, read: readAt, close: release };

    const bytes = await readAt(0, size);
    await release();
    return { ...bufferSource(bytes), stamp, close: release };
  } catch (error) {
    await release();
    throw error instanceof EtlError ? error : new UnreadableError(error);
  }
}

async function readExactly(file: number, position: number, length: number): Promise<Buffer> {
  const bytes = Buffer.allocUnsafeSlow(length);
  for (let filled = 0; filled < length; ) {
    const { bytesRead } = await read(file, bytes, filled, length - filled, position + filled).catch(
      (error: unknown) => {
        throw new UnreadableError(error);
      },
    );
    if (bytesRead === 0) throw new ChangedError();
    filled += bytesRead;
  }
  return bytes;
}
