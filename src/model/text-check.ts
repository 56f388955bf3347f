import { isUtf8 } from 'node:buffer';
import type { Chunk } from './chunk.js';
import type { StoredLayout } from './log-format.js';
import type { Row, Table, TextLimit, TextLimits } from './table.js';
import { type TextCodec, UTF8 } from './text-codec.js';

export const ENCODING_ADVICE = "Name the farm's code page with --encoding, such as windows-1252.";

export interface TextFault {
  code: 'encoding' | 'truncation';
  column: string;
  message: string;
}

export interface CheckedRecord {
  /** The nearest that the table can hold. With no fault, exactly the record's. */
  values: Row;
  faults: TextFault[];
}

/** Tells whether a record's text decodes, and whether it fits the table. */
export class TextCheck {
  private readonly limited: { place: number; column: string; limit: TextLimit }[];

  constructor(
    table: Table,
    private readonly codec: TextCodec,
    limits: TextLimits = {},
  ) {
    this.limited = table.columns.flatMap(({ name }, place) =>
      limits[name] ? [{ place, column: name, limit: limits[name] }] : [],
    );
  }

  /** True when the record's bytes can go to the table as they are. Most can, and never become strings. */
  passes(chunk: Chunk, index: number): boolean {
    if (!chunk.ascii[index]) {
      const at = chunk.starts[index];
      const plain = this.codec === UTF8 && this.limited.length === 0;
      return plain && isUtf8(chunk.bytes.subarray(at, at + chunk.lengths[index]));
    }
    for (let check = 0; check < this.limited.length; check++) {
      const { place, limit } = this.limited[check];
      if (chunk.layout.fieldLength(chunk, index, place) > limit.maxLength) return false;
    }
    return true;
  }

  /**
   * Decodes the record at `at`. For a record that was rejected before, pass the encoding of that time as `earlier`: the
   * fields that it could decode were never at fault, and keep their text.
   */
  examine(layout: StoredLayout, bytes: Buffer, at: number, earlier?: TextCodec): CheckedRecord {
    const { values, undecodable } = layout.readValues(bytes, at, earlier ? [earlier, this.codec] : [this.codec]);
    const faults: TextFault[] = [];
    if (undecodable) {
      const message = `The field ${undecodable} is not ${this.codec.name} text.`;
      faults.push({ code: 'encoding', column: undecodable, message });
    }
    return { values, faults: [...faults, ...this.fit(values)] };
  }

  /** Changes each value that its column can't hold to the nearest that it can, and says which. */
  fit(values: Row): TextFault[] {
    const faults: TextFault[] = [];
    for (const { column, limit } of this.limited) {
      const text = values[column];
      if (typeof text !== 'string') continue;
      const fitting = limit.fit(text);
      if (fitting === text) continue;
      const why = fitting.length < text.length ? 'is too long for' : 'has characters outside the code page of';
      const message = `The field ${column} ${why} its column, ${limit.type}. Widen that, or see --on-truncation.`;
      faults.push({ code: 'truncation', column, message });
      values[column] = fitting;
    }
    return faults;
  }
}

/** Another program's log is lines of text. SharePoint's diagnostic logs may be UTF-16, with a zero in every character. */
export function isLinesOfText(sample: Buffer): boolean {
  const wide = sample[0] === 0xff && sample[1] === 0xfe;
  const text = sample.toString(wide ? 'utf16le' : 'latin1');
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what tells noise from text
  return !/[\x00-\x08\x0e-\x1a]/.test(text) && (/[\r\n]/.test(text) || /^[ -~\t]{1,200}$/.test(text));
}
