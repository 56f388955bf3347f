import { isUtf8 } from 'node:buffer';
import type { Chunk } from '../formats/wss/decoder.js';
import { type RecordValues, TEXT_COLUMNS, type TextColumn } from '../formats/wss/hit.js';
import { blockDistance } from '../formats/wss/layout.js';
import { fieldLength } from '../formats/wss/record.js';
import { type RecordBytes, readRecord } from '../formats/wss/values.js';
import { type TextCodec, UTF8 } from '../model/text-codec.js';
import type { TextLimit, TextLimits } from '../store/database.js';

export interface TextFault {
  code: 'encoding' | 'truncation';
  column: TextColumn;
  message: string;
}

export interface Screened {
  /** The nearest that the table can hold. With no fault, exactly the record's. */
  values: RecordValues;
  faults: TextFault[];
}

/** Tells whether a record's text decodes and fits the table. */
export class TextScreen {
  private readonly limited: { field: number; column: TextColumn; limit: TextLimit }[];

  constructor(
    private readonly codec: TextCodec,
    limits: TextLimits,
  ) {
    this.limited = TEXT_COLUMNS.flatMap((column, field) =>
      limits[column] ? [{ field, column, limit: limits[column] }] : [],
    );
  }

  /** True when the record's bytes can go to the table as they are. Most can, and never become strings here. */
  passes(chunk: Chunk, index: number): boolean {
    const at = chunk.starts[index];
    if (!chunk.ascii[index]) {
      const plain = this.codec === UTF8 && this.limited.length === 0;
      return plain && isUtf8(chunk.bytes.subarray(at, at + chunk.lengths[index]));
    }
    for (let check = 0; check < this.limited.length; check++) {
      const { field, limit } = this.limited[check];
      if (fieldLength(chunk.view, at - blockDistance(chunk.layout), field) > limit.maxLength) return false;
    }
    return true;
  }

  examine(record: RecordBytes, at: number): Screened {
    const { values, undecodable } = readRecord(record, at, this.codec);
    const faults: TextFault[] = [];
    if (undecodable) {
      const message =
        `The field ${undecodable} is not ${this.codec.name} text. ` +
        "Name the farm's code page with --encoding, such as windows-1252.";
      faults.push({ code: 'encoding', column: undecodable, message });
    }
    return { values, faults: [...faults, ...this.fit(values)] };
  }

  /** Changes each value that its column can't hold to the nearest that it can, and says which. */
  fit(values: RecordValues): TextFault[] {
    const faults: TextFault[] = [];
    for (const { column, limit } of this.limited) {
      const fitting = limit.fit(values[column]);
      if (fitting === values[column]) continue;
      const why =
        fitting.length < values[column].length ? 'is too long for' : 'has characters outside the code page of';
      const message = `The field ${column} ${why} its column, ${limit.type}. Widen that, or see --on-truncation.`;
      faults.push({ code: 'truncation', column, message });
      values[column] = fitting;
    }
    return faults;
  }
}
