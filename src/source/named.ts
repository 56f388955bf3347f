// The logs at one path that a person or the ledger names, with no search: a file of any name, a zip, or a path in a zip.
import { stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { findInputs } from './find.js';
import type { Input } from './input.js';
import { openLogFile } from './log-file.js';
import { kindOf } from './names.js';
import { locate } from './packed-path.js';

export type NamedLog = Pick<Input, 'key' | 'folders' | 'open'>;

/** Throws when there is none. An archive that is not opened counts as one, and says why when it is opened. */
export async function logsAt(path: string): Promise<NamedLog[]> {
  const { real, onDisk } = await locate(path);
  // Opening a pipe would hang.
  if (!(await stat(onDisk)).isFile()) throw new Error('it is not a file');
  if (real === onDisk && ['log', 'other'].includes(kindOf(path))) {
    return [{ key: real, folders: [dirname(real), dirname(resolve(path))], open: () => openLogFile(real) }];
  }
  const { inputs } = await findInputs([{ path: resolve(path), retire: false }]);
  if (inputs.length === 0) throw new Error('the zip has no log at that path');
  return inputs;
}

/** For many paths of the ledger, which tend to come zip by zip. A zip is listed once for all its members. */
export class NamedFiles {
  private last: { onDisk: string; logs: Map<string, NamedLog> } | undefined;

  /** None when there is no such file. */
  async find(path: string): Promise<NamedLog | undefined> {
    try {
      const { real, onDisk } = await locate(path);
      if (real === onDisk) return (await logsAt(path)).find(({ key }) => key === real);
      if (this.last?.onDisk !== onDisk) {
        this.last = { onDisk, logs: new Map((await logsAt(onDisk)).map((log) => [log.key, log])) };
      }
      return this.last.logs.get(real);
    } catch {
      return undefined;
    }
  }
}
