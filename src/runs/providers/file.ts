// What the providers that write a file share. The file is open only during a write, so it can be rotated at any time.
import { constants } from 'node:fs';
import { access, type FileHandle, open, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { describeError, errorCode } from '../../core/errors.js';
import { ifExists } from '../../core/files.js';
import type { LogEntry, LogProvider } from '../../model/log-provider.js';

/** A write takes milliseconds, so a lock this old was left by a process that died. */
const STALE_LOCK_MS = 5000;
const HEAD_BYTES = 1024;

/** A file that is not empty, and starts as its form does. */
export interface Existing {
  size: number;
  read(from: number, to: number): Promise<Buffer>;
  /** Where the last of these texts ends, and which it is. */
  findLast(...texts: string[]): Promise<{ end: number; text: string } | undefined>;
}

/** New entries go at `at`, after `glue`. Whatever lies beyond is the form's tail, or half an entry. */
export interface Seam {
  at: number;
  glue: string;
}

export interface FileForm {
  /** As in "it is not ...". */
  name: string;
  encoding: 'utf8' | 'utf16le';
  /** What a new file starts with. */
  head: string;
  /** What follows the last entry. */
  tail: string;
  /** Whether a file that starts with this text is in this form. */
  recognizes(start: string): boolean;
  seam(file: Existing): Promise<Seam>;
  format(entry: LogEntry): string;
  /** Told the file's size after each write. */
  written?(size: number): void;
}

export function fileProvider(path: string, form: FileForm): LogProvider {
  let pending: string[] = [];
  let isDevice = false;
  return {
    async validate() {
      const found = await ifExists(stat(path));
      isDevice = found?.isCharacterDevice() === true && form.tail === '';
      if (found && !found.isFile() && !isDevice) throw new Error('it is not a file');
      if (found) await access(path, constants.W_OK);
      if (isDevice) return;
      await access(dirname(path), constants.W_OK).catch((error: unknown) => {
        throw new Error(`its folder can't be written to: ${describeError(error)}`);
      });
      if (found) await using(path, 'r', (handle) => examine(handle, form));
    },
    log(entry) {
      pending.push(form.format(entry));
    },
    async flush() {
      const text = pending.join('');
      pending = [];
      if (isDevice) return writeFile(path, text, form.encoding);
      const flags = constants.O_RDWR | constants.O_CREAT;
      await locked(path, () => using(path, flags, (handle) => append(handle, form, text)));
    },
  };
}

/** If the process dies in here, the file may end in half an entry, which the next write mends. */
async function append(handle: FileHandle, form: FileForm, text: string): Promise<void> {
  const file = await examine(handle, form);
  const { at, glue } = file ? await form.seam(file) : { at: 0, glue: form.head };
  const put = async (bytes: Buffer): Promise<void> => {
    for (let done = 0; done < bytes.length; ) {
      done += (await handle.write(bytes, done, bytes.length - done, at + done)).bytesWritten;
    }
    await handle.truncate(at + bytes.length);
  };
  const replaced = (await file?.read(at, file.size)) ?? Buffer.alloc(0);
  const bytes = Buffer.from(glue + text + form.tail, form.encoding);
  await put(bytes).catch(async (error: unknown) => {
    // A full disk still has room for what was there before.
    await put(replaced);
    throw error;
  });
  form.written?.(at + bytes.length);
}

/** Refuses a file in another form. Gives nothing for one that is empty, or was cut inside its head. */
async function examine(handle: FileHandle, form: FileForm): Promise<Existing | undefined> {
  const { size } = await handle.stat();
  const read = async (from: number, to: number): Promise<Buffer> => {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(to - from), 0, to - from, from);
    return buffer.subarray(0, bytesRead);
  };
  const head = Buffer.from(form.head, form.encoding);
  const start = await read(0, Math.min(size, Math.max(HEAD_BYTES, head.length)));
  if (size === 0 || (size < head.length && start.equals(head.subarray(0, size)))) return undefined;
  if (!form.recognizes(start.toString(form.encoding))) {
    throw new Error(`the file is there, and is not ${form.name}. Move it away, or name another`);
  }
  const findLast: Existing['findLast'] = async (...texts) => {
    for (let length = 4096; ; length *= 16) {
      const from = Math.max(0, size - length);
      const bytes = await read(from, size);
      const found = texts
        .map((text) => ({ text, at: bytes.lastIndexOf(Buffer.from(text, form.encoding)) }))
        .reduce((last, next) => (next.at > last.at ? next : last));
      if (found.at >= 0)
        return { end: from + found.at + Buffer.byteLength(found.text, form.encoding), text: found.text };
      if (from === 0) return undefined;
    }
  };
  return { size, read, findLast };
}

async function using<T>(path: string, flags: string | number, work: (handle: FileHandle) => Promise<T>): Promise<T> {
  const handle = await open(path, flags);
  try {
    return await work(handle);
  } finally {
    await handle.close();
  }
}

/** Runs that share a file take turns. */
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
