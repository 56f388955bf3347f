// A file's hits with no database: for `inspect` and the library's `readHits`.
import { realpath, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { describeError, EtlError, refuseLogin } from '../core/errors.js';
import { decode } from '../formats/wss/decoder.js';
import type { RecordValues } from '../formats/wss/hit.js';
import { identify } from '../formats/wss/identify.js';
import type { RejectionCode } from '../ledger/rejection.js';
import { spanMessage } from '../load/intake.js';
import { UNPROVEN } from '../load/load-file.js';
import { TextScreen } from '../load/screen.js';
import type { TextCodec } from '../model/text-codec.js';
import { type LogFile, openLogFile, UnreadableError } from '../source/log-file.js';
import { type DateSettings, type Place, placeOf } from '../source/place.js';

/** A record that gave no hit. */
export interface RejectedRecord {
  code: RejectionCode;
  /** Where its site GUID is, or should be. */
  file_offset: number;
  column: string | null;
  message: string;
}

export async function openNamedFile(path: string): Promise<LogFile> {
  refuseLogin(path, 'The path');
  try {
    // Opening a pipe would hang.
    if (!(await stat(path)).isFile()) throw new Error('it is not a file');
    return await openLogFile(path);
  } catch (error) {
    throw new EtlError(
      `${path} can't be read: ${describeError(error instanceof UnreadableError ? error.cause : error)}.`,
    );
  }
}

export async function placeOfFile(path: string, settings: DateSettings): Promise<Place> {
  return placeOf([dirname(await realpath(path).catch(() => resolve(path))), dirname(resolve(path))], settings);
}

/** The file's good records with their offsets, a chunk's worth at a time. */
export async function* readRecords(
  path: string,
  codec: TextCodec,
  onRejection: (rejection: RejectedRecord) => void,
): AsyncGenerator<[RecordValues, number][]> {
  const file = await openNamedFile(path);
  try {
    const identity = await identify(file);
    if (identity.kind === 'other') throw new EtlError(`${path} is not a usage log. It may be a diagnostic (ULS) log.`);
    if (identity.kind === 'unproven') throw new EtlError(`${path} can't be decoded. ${UNPROVEN}`);
    if (identity.kind !== 'usage-log') return;

    const screen = new TextScreen(codec, {});
    for await (const chunk of decode(file, identity.layout)) {
      const records: [RecordValues, number][] = [];
      for (const span of chunk.tail?.span ? [...chunk.spans, chunk.tail.span] : chunk.spans) {
        onRejection({ code: span.code, file_offset: span.offset, column: null, message: spanMessage(span) });
      }
      for (const at of chunk.starts.subarray(0, chunk.count)) {
        const { values, faults } = screen.examine(chunk, at);
        if (faults.length === 0) records.push([values, chunk.base + at]);
        else onRejection({ ...faults[0], file_offset: chunk.base + at });
      }
      yield records;
    }
  } finally {
    await file.close();
  }
}
