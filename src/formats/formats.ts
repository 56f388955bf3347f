// The list of formats. To add one, implement `LogFormat` in a folder beside `wss/`, and name it here.
import type { ByteSource } from '../model/byte-source.js';
import type { Identity, LogFormat } from '../model/log-format.js';
import { WSS } from './wss/format.js';

export const FORMATS: readonly LogFormat[] = [WSS];

/** What the first format that knows the file says of it. */
export async function identify(source: ByteSource): Promise<Identity> {
  for (const format of FORMATS) {
    const identity = await format.identify(source);
    if (identity.kind !== 'other') return identity;
  }
  return { kind: 'other' };
}

/** Whether a closed day's file, in which `identify` found no record, is a log that was destroyed. */
export async function isDestroyed(name: string, identity: Identity, source: ByteSource): Promise<boolean> {
  for (const format of FORMATS) if (await format.isDestroyed(name, identity, source)) return true;
  return false;
}
