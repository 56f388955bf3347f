// A month of the sample as one zip.
import { createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { crc32 } from 'node:zlib';
import type { Day } from '../core/day.js';
import { stampOf } from '../source/input.js';
import { listZip } from '../source/zip.js';

export interface ZippedLog {
  /** Its path inside the zip, with slashes. */
  name: string;
  day: Day;
  bytes(): Iterable<Buffer>;
}

export async function writeZip(path: string, logs: ZippedLog[]): Promise<void> {
  const { ZipWriter } = await import('@zip.js/zip.js');
  const file = createWriteStream(path);
  // A zip's own times are local ones. Without the extended kind, its bytes are the same in every time zone.
  const zip = new ZipWriter(Writable.toWeb(file), { extendedTimestamp: false, useWebWorkers: false });
  const write = async (): Promise<void> => {
    for (const { name, day, bytes } of logs) {
      const content = Readable.toWeb(Readable.from(bytes(), { objectMode: false })) as ReadableStream;
      await zip.add(name, content, { lastModDate: new Date(`${day}T23:59:58`) });
    }
    await zip.close();
  };
  await Promise.all([finished(file), write()]).finally(() => file.destroy());
}

/** Whether the zip lists exactly these logs, by their names and CRCs. */
export async function zipHolds(path: string, logs: ZippedLog[]): Promise<boolean> {
  const members = await listZip(path, stampOf(await stat(path, { bigint: true }))).catch(() => undefined);
  const crcOf = (log: ZippedLog): number => {
    let crc = 0;
    for (const piece of log.bytes()) crc = crc32(piece, crc);
    return crc;
  };
  return members?.size === logs.length && logs.every((log) => members.get(join(path, log.name))?.crc === crcOf(log));
}
