import { createReadStream } from 'node:fs';
import { describeError, EtlError, errorCode, UsageError } from '../core/errors.js';
import { encodingOf } from '../core/text.js';
import type { Entry } from './entry.js';
import type { Columns } from './fields.js';
import { csvEntries, workbookEntries } from './read-table.js';
import { xmlEntries } from './read-xml.js';

export interface Reading {
  columns: Columns;
  /** Of a text file with no byte-order mark. */
  encoding: string;
  onSheetLeftOut(source: string): void;
}

/** The first bytes of a zip, which an .xlsx is, and of Office's older files. */
const [ZIP, OLD_OFFICE] = ['504b0304', 'd0cf11e0'];

/**
 * The rows of a file, which is told to be XML, CSV or a workbook by its content. Text is streamed. They come in batches,
 * since awaiting each one takes longer than reading it.
 */
export async function* entriesOf(
  path: string,
  { columns, encoding, onSheetLeftOut }: Reading,
): AsyncGenerator<Entry[]> {
  try {
    const start = Buffer.concat(await createReadStream(path, { end: 2 ** 16 }).toArray());
    const signature = start.toString('hex', 0, 4);
    if (signature === OLD_OFFICE) {
      throw new EtlError(`${path} is an .xls workbook, or has a password. Save it as a plain .xlsx or as CSV.`);
    }
    if (signature === ZIP) return yield* workbookEntries(path, columns, onSheetLeftOut);

    const { default: iconv } = await import('iconv-lite');
    const actual = encodingOf(start, encoding);
    if (!iconv.encodingExists(actual))
      throw new UsageError(`--encoding "${encoding}" is not known. Name one such as windows-1252.`);
    const opening = iconv.decode(start, actual);
    if (opening.includes('\0'))
      throw new EtlError(`${path} is not ${actual} text. If it is UTF-16, add --encoding utf-16le.`);
    async function* text(): AsyncGenerator<string> {
      const decoder = iconv.getDecoder(actual);
      // Files that were joined have a byte-order mark at each joint.
      for await (const bytes of createReadStream(path)) yield decoder.write(bytes).replaceAll('\ufeff', '');
      yield decoder.end() ?? '';
    }
    yield* /^\s*</.test(opening) ? xmlEntries(path, text(), columns) : csvEntries(path, opening, text(), columns);
  } catch (error) {
    if (error instanceof EtlError || errorCode(error) === undefined) throw error;
    throw new EtlError(`${path} can't be read: ${describeError(error)}.`, { cause: error });
  }
}
