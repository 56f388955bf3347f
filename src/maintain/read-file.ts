// A file's hits with no database: for `inspect` and the library's `readHits`.
import { realpath, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { systemClock } from '../core/clock.js';
import { commandSpeller } from '../core/command-line.js';
import type { Day } from '../core/day.js';
import { EtlError, refuseLogin } from '../core/errors.js';
import { identify } from '../formats/formats.js';
import { RecordStream } from '../ledger/record-stream.js';
import { offsetOf } from '../model/chunk.js';
import type { LogFormat } from '../model/log-format.js';
import { ONE_DAY, shiftAt, shifted } from '../model/midnight.js';
import { type Reason, wordReason } from '../model/reasons.js';
import { type RejectionCode, spanMessage } from '../model/rejection.js';
import type { Row } from '../model/table.js';
import { ENCODING_ADVICE, TextCheck } from '../model/text-check.js';
import type { Settings } from '../settings/settings.js';
import type { OpenInput } from '../source/input.js';
import { openLogFile, whyUnusable } from '../source/log-file.js';
import { placeOf } from '../source/place.js';

/** A record that gave no hit. */
export interface RejectedRecord {
  code: RejectionCode;
  /** Where its site GUID is, or should be. */
  file_offset: number;
  column: string | null;
  message: string;
}

/** The hits of one chunk. */
export interface HitPage {
  format: LogFormat;
  rows: Row[];
  /** Why they have no day, if they have none. Their `time` is then as it was logged. */
  undated: string | undefined;
}

export async function openNamedFile(path: string): Promise<OpenInput> {
  refuseLogin(path, 'The path');
  try {
    // Opening a pipe would hang.
    if (!(await stat(path)).isFile()) throw new Error('it is not a file');
    return await openLogFile(path);
  } catch (error) {
    throw new EtlError(`${path} can't be read: ${whyUnusable(error)}.`);
  }
}

/** The file's good records, a chunk's worth at a time, dated as a load would date them. */
export async function* readPages(
  path: string,
  settings: Settings,
  onRejection: (rejection: RejectedRecord) => void,
): AsyncGenerator<HitPage> {
  const words = (reason: Reason): string => wordReason(reason, path, commandSpeller());
  const file = await openNamedFile(path);
  try {
    const identity = await identify(file);
    if (identity.kind === 'other') throw new EtlError(`${path} is not a usage log. It may be a diagnostic (ULS) log.`);
    if (identity.kind === 'unproven') throw new EtlError(`${path} can't be decoded. ${words({ code: 'unproven' })}`);
    if (identity.kind !== 'log') return;

    const { layout } = identity;
    const { format } = layout;
    const place = placeOf([dirname(await realpath(path)), dirname(resolve(path))], settings);
    const stream = new RecordStream(file, layout, { clock: systemClock });
    if (place.day) await stream.readToEnd();
    const calendar = stream.midnight.decide(true);
    const undated = place.problem
      ? words(place.problem)
      : calendar
        ? undefined
        : "Its times run over midnight, and which side belongs to its folder's day can't be told.";
    const toRow = (values: Row, offset: number): Row =>
      undated
        ? { ...values, file_offset: offset }
        : format.toRow(values, shifted(place.day as Day, shiftAt(calendar ?? ONE_DAY, offset)), offset);

    const check = new TextCheck(format.table, settings.codec);
    for await (const chunk of stream.chunks()) {
      for (const span of chunk.tail?.span ? [...chunk.spans, chunk.tail.span] : chunk.spans) {
        onRejection({ code: span.code, file_offset: span.offset, column: null, message: spanMessage(span) });
      }
      const rows: Row[] = [];
      for (let index = 0; index < chunk.count; index++) {
        const offset = offsetOf(chunk, index);
        const { values, faults } = check.examine(layout, chunk.bytes, chunk.starts[index]);
        if (faults.length === 0) rows.push(toRow(values, offset));
        else onRejection({ ...faults[0], message: `${faults[0].message} ${ENCODING_ADVICE}`, file_offset: offset });
      }
      yield { format, rows, undated };
    }
  } finally {
    await file.close();
  }
}
