// What the providers that write a file share. The file is open only during a write, so it can be rotated at any time.
import { constants } from 'node:fs';
import { access, type FileHandle, open, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, parse } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { describeError, errorCode } from '../../core/errors.js';
import { checkWritable, ifExists } from '../../core/files.js';
import type { LogEntry, LogProvider } from '../../model/log-provider.js';

/** A write takes milliseconds, so a lock this old was left by a process that died. */
const STALE_LOCK_MS = 5000;
const HEAD_BYTES = 1024;

/** A log file that is not empty, and is in the expected format. */
export interface ExistingFile {
  size: number;
  read(from: number, to: number): Promise<Buffer>;
  /** Where the last of these texts ends, and which it is. */
  findLast(...texts: string[]): Promise<{ end: number; text: string } | undefined>;
}

/** New entries go at `at`, after `prefix`. They overwrite the rest: the format's tail, or half an entry from a killed run. */
export interface AppendPoint {
  at: number;
  prefix: string;
}

export interface FileFormat {
  /** Completes the message "the file is there, and is not ...". */
  name: string;
  encoding: 'utf8' | 'utf16le';
  /** What a new file starts with. */
  head: string;
  /** What follows the last entry. */
  tail: string;
  /** Whether a file that starts with this text is in this format. */
  recognizes(start: string): boolean;
  appendPoint(file: ExistingFile): Promise<AppendPoint>;
  format(entry: LogEntry): string;
  /** Called with the file's size after each write. */
  written?(size: number): void;
}

export function fileProvider(path: string, format: FileFormat): LogProvider {
  let pending: string[] = [];
  let isDevice = false;
  /** Another file, once Excel or its like is found to hold the first. */
  let target = path;
  return {
    async validate() {
      const found = await ifExists(stat(path));
      isDevice = found?.isCharacterDevice() === true && format.tail === '';
      if (found && !found.isFile() && !isDevice) throw new Error('it is not a file');
      if (isDevice) return access(path, constants.W_OK);
      await checkWritable(dirname(path), 'file').catch((error: unknown) => {
        throw new Error(`its folder can't be written to: ${describeError(error)}`);
      });
      if (found) await withFile(path, 'r+', (handle) => examine(handle, format)).catch(unlessHeld);
    },
    log(entry) {
      pending.push(format.format(entry));
    },
    async flush() {
      const text = pending.join('');
      pending = [];
      if (isDevice) return writeFile(path, text, format.encoding);
      try {
        await appendTo(target, format, text);
      } catch (error) {
        if (errorCode(error) !== 'EBUSY' || target !== path) throw error;
        const { dir, name, ext } = parse(path);
        target = join(dir, `${name}-while-open${ext}`);
        await appendTo(target, format, text);
      }
    },
    close() {
      if (target !== path) throw new Error(`another program had the file open, so the entries went to ${target}`);
    },
  };
}

function unlessHeld(error: unknown): void {
  if (errorCode(error) !== 'EBUSY') throw error;
}

function appendTo(path: string, format: FileFormat, text: string): Promise<void> {
  const flags = constants.O_RDWR | constants.O_CREAT;
  return locked(path, () => withFile(path, flags, (handle) => append(handle, format, text)));
}

/** If the process dies in here, the file may end in half an entry, which the next write repairs. */
async function append(handle: FileHandle, format: FileFormat, text: string): Promise<void> {
  const file = await examine(handle, format);
  const { at, prefix } = file ? await format.appendPoint(file) : { at: 0, prefix: format.head };
  const put = async (bytes: Buffer): Promise<void> => {
    for (let done = 0; done < bytes.length; ) {
      done += (await handle.write(bytes, done, bytes.length - done, at + done)).bytesWritten;
    }
    await handle.truncate(at + bytes.length);
  };
  const replaced = (await file?.read(at, file.size)) ?? Buffer.alloc(0);
  const bytes = Buffer.from(prefix + text + format.tail, format.encoding);
  await put(bytes).catch(async (error: unknown) => {
    // A full disk still has room for what was there before.
    await put(replaced);
    throw error;
  });
  format.written?.(at + bytes.length);
}

/** Refuses a file in another format. Returns nothing for one that is empty, or was cut inside its head. */
async function examine(handle: FileHandle, format: FileFormat): Promise<ExistingFile | undefined> {
  const { size } = await handle.stat();
  const read = async (from: number, to: number): Promise<Buffer> => {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(to - from), 0, to - from, from);
    return buffer.subarray(0, bytesRead);
  };
  const head = Buffer.from(format.head, format.encoding);
  const start = await read(0, Math.min(size, Math.max(HEAD_BYTES, head.length)));
  if (size === 0 || (size < head.length && start.equals(head.subarray(0, size)))) return undefined;
  if (!format.recognizes(start.toString(format.encoding))) {
    throw new Error(`the file is there, and is not ${format.name}. Move it away, or name another`);
  }
  const findLast: ExistingFile['findLast'] = async (...texts) => {
    for (let length = 4096; ; length *= 16) {
      const from = Math.max(0, size - length);
      const bytes = await read(from, size);
      const found = texts
        .map((text) => ({ text, at: bytes.lastIndexOf(Buffer.from(text, format.encoding)) }))
        .reduce((last, next) => (next.at > last.at ? next : last));
      if (found.at >= 0)
        return { end: from + found.at + Buffer.byteLength(found.text, format.encoding), text: found.text };
      if (from === 0) return undefined;
    }
  };
  return { size, read, findLast };
}

async function withFile<T>(path: string, flags: string | number, work: (handle: FileHandle) => Promise<T>): Promise<T> {
  const handle = await open(path, flags);
  try {
    return await work(handle);
  } finally {
    await handle.close();
  }
}

/** Runs `work` under a lock file, so that runs which share a log write one at a time. */
async function locked(path: string, work: () => Promise<void>): Promise<void> {
  const lock = `${path}.lock`;
  let seen: { stamp: string; since: number } | undefined;
  for (;;) {
    try {
      await writeFile(lock, '', { flag: 'wx' });
      break;
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    }
    // A share's clock may differ from ours, so a lock's age is how long we have seen it.
    const found = await ifExists(stat(lock));
    if (found && found.size > 0) throw new Error(`${lock} is in the way`);
    const stamp = `${found?.ino} ${found?.mtimeMs}`;
    if (stamp !== seen?.stamp) seen = { stamp, since: performance.now() };
    if (performance.now() - seen.since > STALE_LOCK_MS) await rm(lock, { force: true });
    else await delay(10);
  }
  try {
    await work();
  } finally {
    await rm(lock, { force: true });
  }
}
