import { EtlError } from '../core/errors.js';
import type { Binding, Field } from './fields.js';

/** A workbook's cells have types. Those of a text file are all text. */
export type Raw = string | number | boolean | Date;

/** One row of a list, with the fields that have a value. */
export interface Entry {
  /** The file, and in a workbook the sheet. */
  source: string;
  line: number;
  values: Partial<Record<Field, Raw>>;
  /** A point in a number can only be a decimal point: the file is XML, or has commas between its columns. */
  hasDecimalPoint: boolean;
}

export function fault({ source, line }: Pick<Entry, 'source' | 'line'>, cause: string): EtlError {
  return new EtlError(`${source}, line ${line}: ${cause}`);
}

/** What SQL Server Management Studio and Microsoft's assessment tool write for no value. */
const NO_VALUE = new Set(['', 'NULL', 'N/A', 'n/a', '#N/A']);
const LONGEST_VALUE = 1000;
const CONTROL_CODES = /\p{Cc}+/gu;

export function entryOf(place: Omit<Entry, 'values'>, binding: Binding, cells: (Raw | null)[]): Entry {
  const values: Entry['values'] = {};
  for (const [field, index] of binding) {
    const cell = cells[index] ?? '';
    const value =
      typeof cell === 'string'
        ? (cell.search(CONTROL_CODES) < 0 ? cell : cell.replace(CONTROL_CODES, ' ')).trim()
        : cell;
    if (typeof value === 'string') {
      if (NO_VALUE.has(value)) continue;
      if (value.includes('\ufffd')) {
        throw fault(
          place,
          `"${value}" is in another encoding. Name the file's code page, such as --encoding windows-1252.`,
        );
      }
      if (value.length > LONGEST_VALUE && field !== 'error') {
        throw fault(place, `the ${field} is longer than ${LONGEST_VALUE} characters. Is a closing quote missing?`);
      }
    }
    values[field] = value;
  }
  return { source: place.source, line: place.line, hasDecimalPoint: place.hasDecimalPoint, values };
}
