import { printable } from '../core/text.js';
import type { Cell, ResultSet } from '../store/database.js';
import { cellText, isNumber, objectJson } from './cells.js';

export type RowFormat = 'table' | 'csv' | 'json' | 'jsonl';

/** A result as text, a page at a time. */
export function formatRows(result: ResultSet, format: RowFormat): AsyncGenerator<string> {
  return { table: asTable, csv: asCsv, json: asJson, jsonl: asJsonLines }[format](result);
}

async function* asJson({ columns, pages }: ResultSet): AsyncGenerator<string> {
  let before = '[\n';
  for await (const page of pages) {
    if (page.length === 0) continue;
    yield before + page.map((row) => objectJson(columns, row)).join(',\n');
    before = ',\n';
  }
  yield before === '[\n' ? '[]\n' : '\n]\n';
}

async function* asJsonLines({ columns, pages }: ResultSet): AsyncGenerator<string> {
  for await (const page of pages) yield page.map((row) => `${objectJson(columns, row)}\n`).join('');
}

/** For Excel: the byte-order mark keeps accents, and an apostrophe keeps text from running as a formula. */
async function* asCsv({ columns, pages }: ResultSet): AsyncGenerator<string> {
  const { stringify } = await import('csv-stringify/sync');
  const options = {
    record_delimiter: 'windows',
    escape_formulas: true,
    // Excel splits at semicolons in some regions, and what followed one would start a cell.
    quoted_match: /[\r\n;\t]/,
    cast: { object: (cell: object) => ({ value: String(cell), escape_formulas: false }) },
  } as const;
  const field = (cell: Cell): unknown => (isNumber(cell) ? Object(cell) : cellText(cell));
  yield stringify([columns], { ...options, bom: true });
  for await (const page of pages)
    yield stringify(
      page.map((row) => row.map(field)),
      options,
    );
}

/** A longer cell runs on past its column, so that one long value does not widen every line. */
const WIDEST_COLUMN = 160;

/** Each page has its own widths, so a result of any size streams. */
async function* asTable({ columns, pages }: ResultSet): AsyncGenerator<string> {
  const { default: widthOf } = await import('string-width');
  const header = columns.map(printable);
  let widths = header.map((name) => widthOf(name));
  let started = false;
  const line = (texts: string[], cells: Cell[] = []): string => {
    const padded = texts.map((text, column) => {
      const padding = ' '.repeat(Math.max(0, widths[column] - widthOf(text)));
      return isNumber(cells[column]) ? padding + text : text + padding;
    });
    return `${padded.join('  ').trimEnd()}\n`;
  };
  const heading = (): string => line(header) + line(widths.map((width) => '-'.repeat(width)));
  for await (const page of pages) {
    const texts = page.map((row) => row.map((cell) => printable(cellText(cell))));
    widths = widths.map((width, column) =>
      texts.reduce((widest, row) => Math.max(widest, Math.min(WIDEST_COLUMN, widthOf(row[column]))), width),
    );
    yield (started ? '' : heading()) + texts.map((row, index) => line(row, page[index])).join('');
    started = true;
  }
  if (!started) yield heading();
}
