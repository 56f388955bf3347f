import { type Identity, identify } from '../formats/wss/identify.js';
import { openLogFile } from '../source/log-file.js';

/** What a file is, from a small part of it. `undefined` when it can't be read. */
export async function peek(path: string): Promise<Identity['kind'] | undefined> {
  try {
    const file = await openLogFile(path);
    return (await identify(file).finally(() => file.close())).kind;
  } catch {
    return undefined;
  }
}
