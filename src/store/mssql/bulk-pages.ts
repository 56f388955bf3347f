// tedious passes each length and each value of a bulk load through a stream as a buffer of its own, some 50 for a hit. That
// takes longer than the server needs to store the row. This writes the same bytes a page of rows at a time. The format is
// the ROW token of Microsoft's MS-TDS, and test/mssql/bulk-pages.test.ts compares the bytes with those of tedious.
import type { BulkLoad, Connection } from 'tedious';

type Column = BulkLoad['columns'][number];
/** Writes a value that its type has validated, after its length. Returns where it ends. */
type Writer = (page: Buffer, at: number, value: never) => number;

const PAGE_BYTES = 2 ** 16;
const ROW_TOKEN = 0xd1;
/** No value takes more than this beside its characters. */
const MOST_FIXED_BYTES = 17;
const LONGEST_SHORT_TEXT = 4000;
const DAY_MS = 86_400_000;
const DAYS_FROM_YEAR_1_TO_1970 = 719_162;
/** Where each byte of a GUID is in its text. The first three groups are sent backwards. */
const GUID_DIGITS = [6, 4, 2, 0, 11, 9, 16, 14, 19, 21, 24, 26, 28, 30, 32, 34];
const NOTHING = Buffer.alloc(0);

/** For the types whose NULL is a length of 0. */
function fixed<T>(length: number, write: (page: Buffer, at: number, value: T) => void): Writer {
  return (page, at, value: T | null) => {
    page[at] = value === null ? 0 : length;
    if (value !== null) write(page, at + 1, value);
    return at + 1 + page[at];
  };
}

function hexDigit(text: string, at: number): number {
  const code = text.charCodeAt(at);
  return (code & 15) + (code > 64 ? 9 : 0);
}

const writeInt = fixed<number>(4, (page, at, value) => page.writeInt32LE(value, at));
const writeBigInt = fixed<bigint>(8, (page, at, value) => page.writeBigInt64LE(value, at));

const writeGuid = fixed<string>(16, (page, at, value) => {
  for (let byte = 0; byte < GUID_DIGITS.length; byte++) {
    page[at + byte] = hexDigit(value, GUID_DIGITS[byte]) * 16 + hexDigit(value, GUID_DIGITS[byte] + 1);
  }
});

/** datetime2(0) in UTC: the second of the day, then the day. */
const writeTime = fixed<Date>(6, (page, at, value) => {
  const days = Math.floor(value.getTime() / DAY_MS);
  page.writeUIntLE(Math.round((value.getTime() - days * DAY_MS) / 1000), at, 3);
  page.writeUIntLE(days + DAYS_FROM_YEAR_1_TO_1970, at + 3, 3);
});

function writeShortText(page: Buffer, at: number, value: string | null): number {
  const start = page.writeUInt16LE(value === null ? 0xffff : value.length * 2, at);
  return value ? start + page.write(value, start, 'utf16le') : start;
}

/** nvarchar(max): eight bytes that mean NULL or "in pieces", then each piece after its length, then a length of 0. */
function writeLongText(page: Buffer, at: number, value: string | null): number {
  let end = page.writeInt32LE(-1, page.writeInt32LE(value === null ? -1 : -2, at));
  if (value === null) return end;
  if (value !== '') {
    end = page.writeUInt32LE(value.length * 2, end);
    end += page.write(value, end, 'utf16le');
  }
  return page.writeUInt32LE(0, end);
}

/** There are writers only for the types of our tables of hits. */
function writerFor({ type, length = 0, scale }: Column): Writer | undefined {
  if (type.name === 'NVarChar') return length <= LONGEST_SHORT_TEXT ? writeShortText : writeLongText;
  if (type.name === 'DateTime2') return scale === 0 ? writeTime : undefined;
  return { Int: writeInt, BigInt: writeBigInt, UniqueIdentifier: writeGuid }[type.name];
}

/** The rows' bytes, in pages of whole rows. */
function* pagesOf(rows: unknown[][], types: Column['type'][], writers: Writer[]): Generator<Buffer> {
  let page = NOTHING;
  let at = 0;
  for (const row of rows) {
    let most = 1 + types.length * MOST_FIXED_BYTES;
    for (const value of row) if (typeof value === 'string') most += value.length * 2;
    if (at + most > page.length) {
      if (at > 0) yield page.subarray(0, at);
      page = Buffer.allocUnsafe(Math.max(PAGE_BYTES, most));
      at = 0;
    }
    page[at++] = ROW_TOKEN;
    for (let index = 0; index < types.length; index++) {
      at = writers[index](page, at, types[index].validate(row[index], undefined) as never);
    }
  }
  if (at > 0) yield page.subarray(0, at);
}

/**
 * Makes this connection send its bulk loads in pages, where there is a writer for every column. tedious gets each page as
 * one row whose first column holds all the bytes, so it still writes the statement, the columns' description and the packets.
 * It does not document a load's `columns` or a type's methods, which is why package.json pins its exact version.
 */
export function sendBulkLoadsInPages(connection: Pick<Connection, 'execBulkLoad'>): void {
  const execute = connection.execBulkLoad.bind(connection);
  connection.execBulkLoad = (load, rows) => {
    const writers = load.columns.flatMap((column) => writerFor(column) ?? []);
    if (writers.length < load.columns.length || !Array.isArray(rows)) return execute(load, rows);
    const types = load.columns.map(({ type }) => type);
    for (const column of load.columns) {
      column.type = {
        ...column.type,
        validate: (value) => value,
        generateParameterLength: ({ value }) => value ?? NOTHING,
        *generateParameterData() {},
      };
    }
    function* asRows(): Generator<Buffer[]> {
      // tedious writes the first row's token.
      for (const page of pagesOf(rows as unknown[][], types, writers)) yield [page.subarray(1)];
    }
    execute(load, asRows());
  };
}
