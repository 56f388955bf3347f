import { stringify } from 'csv-stringify/sync';
import { formatInstant } from '../../core/clock.js';
import { printable } from '../../core/text.js';
import type { LogEntry, LogProvider } from '../../model/log-provider.js';
import { COLUMNS, columnText } from './columns.js';
import { type AppendPoint, type ExistingFile, type FileFormat, fileProvider } from './file.js';

const HEADER = COLUMNS.join(',');
const [QUOTE, COMMA, LINE_FEED] = Buffer.from('",\n');
const SCAN_BYTES = 2 ** 20;

/** Excel splits at semicolons in some regions, and what followed one would start a cell. */
const CSV_OPTIONS = { record_delimiter: 'windows', escape_formulas: true, quoted_match: /[\r\n;\t]/ } as const;

const CSV: FileFormat = {
  name: 'a CSV log in UTF-8 with the header of this provider',
  encoding: 'utf8',
  head: `\ufeff${HEADER}\r\n`,
  tail: '',
  recognizes: (start) => new RegExp(`^\ufeff?${HEADER}\r?(\n|$)`).test(start),
  appendPoint: csvAppendPoint,
  // A NUL would end the line for some readers.
  format: (entry) =>
    stringify([COLUMNS.map((column) => columnText(entry, column).replaceAll('\0', printable))], CSV_OPTIONS),
};

/** Completes a last row that was cut. Only counting from the start tells whether that was inside quotes. */
async function csvAppendPoint({ size, read }: ExistingFile): Promise<AppendPoint> {
  if ((await read(size - 2, size)).toString() === '\r\n') return { at: size, prefix: '' };
  let quoted = false;
  let cells = 1;
  let last = 0;
  for (let from = 0; from < size; from += SCAN_BYTES) {
    for (last of await read(from, Math.min(size, from + SCAN_BYTES))) {
      if (last === QUOTE) quoted = !quoted;
      else if (!quoted && last === COMMA) cells++;
      else if (!quoted && last === LINE_FEED) cells = 1;
    }
  }
  if (!quoted && last === LINE_FEED) return { at: size, prefix: '' };
  if (!quoted && last === 0x0d) return { at: size, prefix: '\n' };
  return { at: size, prefix: `${quoted ? '"' : ''}${','.repeat(Math.max(0, COLUMNS.length - cells))}\r\n` };
}

/** Nothing is quoted, so only the last field may hold a comma, and no field may start a formula or a line. */
function ssisField(entry: LogEntry, column: keyof LogEntry): string {
  const value = entry[column];
  if (value instanceof Date) return formatInstant(value).slice(0, 19).replace('T', ' ');
  if (value && (column === 'sourceid' || column === 'executionid')) return `{${entry[column].toUpperCase()}}`;
  const text = printable(String(value));
  return (column === 'message' ? text : text.replaceAll(',', '\\u002c')).replace(/(^|[,;])(?="?[=+\-@])/g, "$1'");
}

const SSIS: FileFormat = {
  name: "a text log in SSIS's form",
  encoding: 'utf16le',
  head: `\ufeff#Fields: ${HEADER}\r\n`,
  tail: '',
  recognizes: (start) => start.startsWith(`\ufeff#Fields: ${HEADER}`),
  async appendPoint({ size, findLast }) {
    const end = (await findLast('\r\n'))?.end;
    return end === undefined ? { at: size - (size % 2), prefix: '\r\n' } : { at: end, prefix: '' };
  },
  format: (entry) => `${COLUMNS.map((column) => ssisField(entry, column)).join(',')}\r\n`,
};

export default function textProvider({ target, ssis }: { target: string; ssis?: boolean }): LogProvider {
  return fileProvider(target, ssis ? SSIS : CSV);
}
