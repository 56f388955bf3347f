// Reading a file that something else may be writing. SharePoint appends to it, which does no harm: reads stop at the
// size that it had when it was opened. A copy tool may overwrite it, and then no later read may be joined to an earlier.
import fs from 'node:fs';
import { promisify } from 'node:util';
import { describeError, EtlError, errorCode } from '../core/errors.js';
import { bufferSource } from '../model/byte-source.js';
import { type OpenInput, stampOf } from './input.js';

/** Past any real log, which holds about a million hits. */
export const MAX_FILE_BYTES = 64 * 2 ** 30;
/** A file up to this size is read at once and closed. */
export const SMALL_BYTES = 1024 * 1024;
const SAMPLE_BYTES = 4096;

// Plain descriptors: a `FileHandle` costs more than reading a small file does.
const [open, fstat, read, close] = [promisify(fs.open), promisify(fs.fstat), promisify(fs.read), promisify(fs.close)];

export class UnreadableError extends EtlError {
  readonly missing: boolean;
  /** Why, to follow a colon. */
  readonly why: string;

  constructor(cause: unknown) {
    super(`It can't be read: ${describeError(cause)}.`, { cause });
    this.missing = errorCode(cause) === 'ENOENT';
    this.why = describeError(cause);
  }
}

/** The file was cut or rewritten while it was being read. */
export class ChangedError extends EtlError {
  constructor() {
    super('It changed while it was being read. The next run tries again.');
  }
}

/** Why a file can't be used, to follow a colon. */
export function whyUnusable(error: unknown): string {
  return error instanceof UnreadableError ? error.why : describeError(error);
}

export function unreadable(error: unknown): never {
  throw error instanceof EtlError ? error : new UnreadableError(error);
}

/** `seen` is what an earlier `stat` of the path gave. A small file that is still like that takes one call less. */
export async function openLogFile(path: string, seen?: { size: number; stamp: string }): Promise<OpenInput> {
  const descriptor = await open(path, 'r').catch(unreadable);
  let closing: Promise<void> | undefined;
  const release = (): Promise<void> => {
    closing ??= close(descriptor).catch(() => undefined);
    return closing;
  };
  const inMemory = (bytes: Buffer, stamp: string): OpenInput => {
    // Only `close` waits for this.
    release();
    return { ...bufferSource(bytes), stamp, close: release };
  };
  try {
    // If this read fails, the one below tells why.
    const early = seen && seen.size <= SMALL_BYTES && (await readAt(descriptor, 0, seen.size).catch(() => undefined));
    const stats = await fstat(descriptor, { bigint: true });
    if (early && stampOf(stats) === seen.stamp) return inMemory(early, seen.stamp);
    const file = new LogFile(descriptor, Number(stats.size), stampOf(stats), release);
    if (file.size > MAX_FILE_BYTES) {
      throw new Error(`it is larger than ${MAX_FILE_BYTES / 2 ** 30} GiB, which no usage log is`);
    }
    return file.size > SMALL_BYTES ? file : inMemory(await file.read(0, file.size), file.stamp);
  } catch (error) {
    await release();
    return unreadable(error);
  }
}

interface Stretch {
  position: number;
  bytes: Buffer;
}

class LogFile implements OpenInput {
  /** The first and the latest read. If the file is overwritten from its start, these are the first to differ. */
  private first: Stretch | undefined;
  private latest: Stretch | undefined;

  constructor(
    private readonly descriptor: number,
    readonly size: number,
    readonly stamp: string,
    readonly close: () => Promise<void>,
  ) {}

  async read(position: number, length: number, into?: Buffer): Promise<Buffer> {
    const bytes = await readAt(this.descriptor, position, Math.max(0, Math.min(length, this.size - position)), into);
    await this.checkNotOverwritten({ position, bytes });
    this.latest = { position, bytes };
    this.first ??= { position, bytes: into ? Buffer.from(bytes) : bytes };
    return bytes;
  }

  /** Call it after each read, before its bytes are used. */
  private async checkNotOverwritten(current: Stretch): Promise<void> {
    const { first, latest } = this;
    // Windows may leave a file's times as they are until its writer closes it, so a sample is compared in any case.
    const sample = latest && { position: latest.position, bytes: latest.bytes.subarray(0, SAMPLE_BYTES) };
    const [stats] = await Promise.all([
      fstat(this.descriptor, { bigint: true }).catch(unreadable),
      this.expect(sample),
    ]);
    if (stampOf(stats) === this.stamp) return;
    if (Number(stats.size) <= this.size) throw new ChangedError();
    // It has grown, by an append or under a longer file that is copied over it.
    for (const stretch of [current, latest, first]) await this.expect(stretch);
  }

  private async expect(stretch: Stretch | undefined): Promise<void> {
    if (stretch && !stretch.bytes.equals(await readAt(this.descriptor, stretch.position, stretch.bytes.length))) {
      throw new ChangedError();
    }
  }
}

/** Throws a `ChangedError` when the file no longer has that many bytes. */
export async function readAt(descriptor: number, position: number, length: number, into?: Buffer): Promise<Buffer> {
  const bytes = into?.subarray(0, length) ?? Buffer.allocUnsafeSlow(length);
  for (let filled = 0; filled < length; ) {
    const { bytesRead } = await read(descriptor, bytes, filled, length - filled, position + filled).catch(unreadable);
    if (bytesRead === 0) throw new ChangedError();
    filled += bytesRead;
  }
  return bytes;
}
