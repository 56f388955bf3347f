import type { Cell, ResultSet } from '../store/database.js';
import { cellText, isNumber, objectJson } from './cells.js';
import { asTable } from './table.js';

export type RowFormat = 'table' | 'csv' | 'json' | 'jsonl';

/** A result as text, a page at a time. A table is fitted to `lineWidth`. */
export function formatRows(result: ResultSet, format: RowFormat, lineWidth?: number): AsyncGenerator<string> {
  if (format === 'table') return asTable(result, lineWidth);
  return { csv: asCsv, json: asJson, jsonl: asJsonLines }[format](result);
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
