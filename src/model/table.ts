// The tables that hold hits, as the stores, the ledger and the formats all know them.

/**
 * A value that goes to a store or comes from one. Both stores give a day as `2008-04-29`, a time with no zone as
 * `2008-04-29T13:05:00`, an instant as a `Date`, a GUID in lower case and an integer as a number.
 */
export type Value = string | number | boolean | null | Date | Buffer;
export type Row = Record<string, Value>;

export interface Column {
  name: string;
  type: 'text' | 'guid' | 'time' | 'integer' | 'bigint';
}

/** Besides these columns, which come from a record, each table of hits has those of `ROW_IDENTITY`. */
export interface Table {
  name: string;
  columns: readonly Column[];
}

/** Which log a row belongs to, where its record is in that log, and which run loaded it. */
export const ROW_IDENTITY = ['file_id', 'file_offset', 'execution_id'] as const;
export type StoredRow = Row & Record<(typeof ROW_IDENTITY)[number], number> & { time: string };

/** The first ten columns are the SSIS package's. */
export const USAGE_LOG: Table = {
  name: 'UsageLog',
  columns: [
    { name: 'id', type: 'guid' },
    { name: 'time', type: 'time' },
    { name: 'webapp', type: 'text' },
    { name: 'sitecollection', type: 'text' },
    { name: 'url', type: 'text' },
    { name: 'user', type: 'text' },
    { name: 'referral', type: 'text' },
    { name: 'command', type: 'text' },
    { name: 'useragent', type: 'text' },
    { name: 'querystring', type: 'text' },
    { name: 'webid', type: 'guid' },
    { name: 'status', type: 'integer' },
    { name: 'bytes', type: 'bigint' },
    { name: 'flags', type: 'integer' },
  ],
};

export const IIS_LOG: Table = {
  name: 'IisLog',
  columns: [
    { name: 'time', type: 'time' },
    { name: 'iis_site', type: 'text' },
    { name: 'computer', type: 'text' },
    { name: 'server_ip', type: 'text' },
    { name: 'port', type: 'integer' },
    { name: 'host', type: 'text' },
    { name: 'method', type: 'text' },
    { name: 'path', type: 'text' },
    { name: 'query', type: 'text' },
    { name: 'user', type: 'text' },
    { name: 'client_ip', type: 'text' },
    { name: 'user_agent', type: 'text' },
    { name: 'referrer', type: 'text' },
    { name: 'status', type: 'integer' },
    { name: 'substatus', type: 'integer' },
    { name: 'win32_status', type: 'bigint' },
    { name: 'bytes_sent', type: 'bigint' },
    { name: 'bytes_received', type: 'bigint' },
    { name: 'time_taken_ms', type: 'bigint' },
    { name: 'other_fields', type: 'text' },
  ],
};

export const HIT_TABLES: Table[] = [USAGE_LOG, IIS_LOG];

export function textColumnsOf({ columns }: Table): string[] {
  return columns.filter(({ type }) => type === 'text').map(({ name }) => name);
}

/** What a column that can't hold every text does hold. */
export interface TextLimit {
  /** ASCII text of this length fits. */
  maxLength: number;
  /** As the user knows it: `varchar(50)`. */
  type: string;
  /** The text itself when it fits; otherwise the nearest that does. */
  fit(text: string): string;
}

/** By column name. A column that holds any text has none. */
export type TextLimits = Record<string, TextLimit>;

/**
 * A row that was read back with no string made. Its text is some of its columns as UTF-8, with a NUL between each two:
 * a time as `HH:MM:SS`, and a GUID that is NULL as spaces. One object serves for every row, and only during the call.
 */
export interface JoinedRow {
  view: DataView;
  start: number;
  end: number;
  /** Those that `JOINED` names, and then the ones that were asked for. NULL is NaN. */
  numbers: Float64Array;
}

/** Places in `JoinedRow.numbers`. `seconds` is the time since 1970. `lastLength` is of the last text, or NaN if any is NULL. */
export const JOINED = { fileId: 0, offset: 1, executionId: 2, seconds: 3, lastLength: 4, others: 5 } as const;

/** The columns that make up a `JoinedRow`. */
export interface JoinedColumns {
  texts: readonly string[];
  numbers: readonly string[];
}

/** In `FieldBlock.lengths`: the text or GUID is NULL. */
export const NO_VALUE = -1;

/**
 * The values of up to `capacity` records, column by column, with no string made: text and GUIDs are ranges of `bytes`.
 * A format fills it and a store reads it. Each list has one array for each of the table's columns, in their order.
 */
export class FieldBlock {
  bytes: Buffer = Buffer.alloc(0);
  /** No value lies before this place in `bytes`. */
  from = 0;
  /** The places of columns that the records are known to lack. Each of their values is NULL too. */
  readonly absent = new Set<number>();
  /** Where each text or GUID starts in `bytes`. */
  readonly starts: Int32Array[];
  /** The byte length of each text or GUID, or `NO_VALUE`. */
  readonly lengths: Int32Array[];
  /** Each integer, and each time as seconds since 1970. NULL is NaN. */
  readonly numbers: Float64Array[];

  constructor(
    { columns }: Table,
    readonly capacity: number,
  ) {
    this.starts = columns.map(() => new Int32Array(capacity));
    this.lengths = columns.map(() => new Int32Array(capacity));
    this.numbers = columns.map(() => new Float64Array(capacity));
  }

  markAbsent(column: number, rows: number): void {
    this.absent.add(column);
    this.lengths[column].fill(NO_VALUE, 0, rows);
    this.numbers[column].fill(Number.NaN, 0, rows);
  }
}
