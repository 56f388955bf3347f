// Lists in rows and columns: CSV, and the sheets of a workbook.
import { pipeline, Readable } from 'node:stream';
import { describeError, EtlError } from '../core/errors.js';
import { counted } from '../core/text.js';
import { type Entry, entryOf, fault, type Raw } from './entry.js';
import type { Binding, Columns } from './fields.js';

type Cells = (Raw | null)[];

interface Layout {
  binding: Binding;
  columnCount: number;
  /** How many rows come before the data: the header, and any title above it. */
  rowsAbove: number;
  header?: Cells;
}

const ROWS_TO_SEARCH = 50;
const DELIMITERS = [',', ';', '\t', '|'];
const CSV = {
  relax_column_count: true,
  relax_quotes: true,
  record_delimiter: ['\r\n', '\n', '\r'],
  max_record_size: 2 ** 20,
};
/** PowerShell's first line, and the count and the time that SQL Server's tools put after the rows. */
const TOOL_LINE = /^(#TYPE |sep=.?$|\(\d+ rows?(\(s\))? affected\)$|Completion time: )/i;

const texts = (cells: Cells): string[] => cells.map((cell) => String(cell ?? ''));

/** The header is the row that names most fields. */
function layoutOf(rows: Cells[], columns: Columns): Layout | undefined {
  if (columns.inOrder) {
    const { binding, count } = columns.inOrder;
    if (!rows.some((row) => row.length === count)) return undefined;
    const headerAt = rows.findIndex((row) => columns.identifies(columns.find(texts(row))));
    return { binding, columnCount: count, rowsAbove: headerAt + 1, header: rows[headerAt] };
  }
  return best(
    rows.map((header, index) => {
      const binding = columns.find(texts(header));
      return columns.suffices(binding)
        ? { binding, columnCount: header.length, rowsAbove: index + 1, header }
        : undefined;
    }),
  );
}

function best<Found extends Layout>(layouts: (Found | undefined)[]): Found | undefined {
  return layouts.filter((layout) => layout !== undefined).sort((a, b) => b.binding.length - a.binding.length)[0];
}

function noLayout(source: string, columns: Columns): EtlError {
  const cause = columns.inOrder && `no row has the ${counted(columns.inOrder.count, 'column')} that --columns lists.`;
  return fault({ source, line: 1 }, cause ?? columns.advice());
}

/** Not an empty row, a rule of dashes, a tool's remark, or the header again where one output was appended to another. */
function holdsData(cells: Cells, { header }: Layout): boolean {
  if (cells.every((cell) => cell === null || (typeof cell === 'string' && /^[\s-]*$/.test(cell)))) return false;
  return !TOOL_LINE.test(String(cells[0])) && !header?.every((name, index) => name === cells[index]);
}

/** `start` is the text's first piece, in which the header is looked for. */
export async function* csvEntries(
  source: string,
  start: string,
  text: AsyncIterable<string>,
  columns: Columns,
): AsyncGenerator<Entry[]> {
  const { CsvError, parse } = await import('csv-parse');
  const { parse: parseText } = await import('csv-parse/sync');
  const layout = best(
    DELIMITERS.map((delimiter) => {
      const rows: Cells[] = parseText(start, { ...CSV, delimiter, to: ROWS_TO_SEARCH, skip_records_with_error: true });
      const found = layoutOf(rows, columns);
      return found && { ...found, delimiter };
    }),
  );
  if (!layout) throw noLayout(source, columns);
  const { delimiter, columnCount } = layout;
  // A failure of either stream is thrown by the loop below.
  const records = pipeline(Readable.from(text), parse({ ...CSV, delimiter }), () => undefined);
  let [line, rowCount] = [1, 0];
  try {
    for await (const first of records as AsyncIterable<string[]>) {
      const entries: Entry[] = [];
      for (let cells: string[] | null = first; cells !== null; cells = records.read()) {
        const place = { source, line: line++, hasDecimalPoint: delimiter === ',' };
        for (const cell of cells) if (cell.includes('\n')) line += cell.split('\n').length - 1;
        if (++rowCount <= layout.rowsAbove || !holdsData(cells, layout)) continue;
        const isShort = cells.length < columnCount;
        if (isShort || (cells.length > columnCount && cells.slice(columnCount).some((cell) => cell.trim() !== ''))) {
          const cause = isShort ? 'The file may be cut short.' : `A value that holds "${delimiter}" must be in quotes.`;
          throw fault(place, `the row has ${counted(cells.length, 'column')}, not ${columnCount}. ${cause}`);
        }
        entries.push(entryOf(place, layout.binding, cells));
      }
      yield entries;
    }
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const cause =
      error.code === 'CSV_QUOTE_NOT_CLOSED' ? 'a quote is not closed. The file may be cut short.' : error.message;
    throw fault({ source, line: Number(error.lines) }, cause);
  }
}

/** The rows of every sheet that has a header. `onSheetLeftOut` hears of the others that are not empty. */
export async function* workbookEntries(
  path: string,
  columns: Columns,
  onSheetLeftOut: (source: string) => void,
): AsyncGenerator<Entry[]> {
  const { default: readWorkbook } = await import('read-excel-file/node');
  const sheets = await readWorkbook(path).catch((error: unknown) => {
    throw new EtlError(`${path} is no whole .xlsx workbook (${describeError(error)}). Save it again as .xlsx or CSV.`);
  });
  const tables = sheets.map(({ sheet, data }) => {
    const rows = data as Cells[];
    return { source: `${path}, sheet ${sheet}`, rows, layout: layoutOf(rows.slice(0, ROWS_TO_SEARCH), columns) };
  });
  if (!tables.some(({ layout }) => layout)) throw noLayout(path, columns);
  for (const { source, rows, layout } of tables) {
    if (!layout && rows.length > 0) onSheetLeftOut(source);
    for (const [index, cells] of rows.entries()) {
      if (!layout || index < layout.rowsAbove || !holdsData(cells, layout)) continue;
      yield [entryOf({ source, line: index + 1, hasDecimalPoint: false }, layout.binding, cells)];
    }
  }
}
