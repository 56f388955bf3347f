import type { ISqlType } from 'mssql';
import { EtlError } from '../../core/errors.js';
import type { Value } from '../../model/table.js';
import { type Cell, exactNumber } from '../database.js';
import type { Driver } from './driver.js';

/** A column of a result, as the driver describes it. */
export interface ResultColumn {
  name: string;
  type?: { declaration?: string };
  /** The digits after the point of a decimal. ODBC does not tell. */
  scale?: number;
}

export type Parameter = { type: ISqlType; value: unknown };

const LONGEST_SHORT_TEXT = 4000;

/** Each kind of value has one or two types, so that the server can reuse a statement's plan. */
export function toParameter(driver: Driver, value: Value): Parameter {
  if (typeof value === 'number') return { type: Number.isInteger(value) ? driver.BigInt() : driver.Float(), value };
  if (typeof value === 'boolean') return { type: driver.Bit(), value };
  if (value instanceof Date) return { type: driver.DateTimeOffset(3), value };
  if (Buffer.isBuffer(value)) return { type: driver.VarBinary(driver.MAX), value };
  return { type: driver.NVarChar((value?.length ?? 0) > LONGEST_SHORT_TEXT ? driver.MAX : LONGEST_SHORT_TEXT), value };
}

/** The driver keeps what is below a millisecond in a property of its own, as a fraction of a second. */
function wallClock(value: Date & { nanosecondsDelta?: number }): string {
  const below = String(Math.round((value.nanosecondsDelta ?? 0) * 1e7)).padStart(4, '0');
  return (value.toISOString().slice(0, -1) + below).replace(/\.?0*$/, '');
}

/** A JavaScript number holds any decimal of this many digits exactly. */
const EXACT_DIGITS = 15;
const MONEY_SCALE = 4;

/** Both drivers turn a decimal into a JavaScript number, and have no option against it. One that may be rounded is refused. */
function readDecimal(value: number, { name, scale }: ResultColumn): Cell {
  const units = Math.round(Math.abs(value) * 10 ** (scale ?? 0));
  const looksExact = scale !== undefined || Number(value.toPrecision(EXACT_DIGITS)) === value;
  if (units >= 10 ** EXACT_DIGITS || !looksExact) {
    throw new EtlError(
      `${name ? `The column ${name}` : 'A column'} has a decimal of more than ${EXACT_DIGITS} digits, which the driver would round. ` +
        'CAST it to varchar(50) for every digit, or to float for a rounded number.',
    );
  }
  if (!scale) return value;
  const digits = String(units).padStart(scale + 1, '0');
  return exactNumber(`${value < 0 ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`);
}

const READERS: Partial<Record<string, (value: never, column: ResultColumn) => Cell>> = {
  decimal: readDecimal,
  numeric: readDecimal,
  money: (value: number, column) => readDecimal(value, { ...column, scale: MONEY_SCALE }),
  bigint: (value: string | number) => exactNumber(String(value)),
  uniqueidentifier: (value: string) => value.toLowerCase(),
  date: (value: Date) => value.toISOString().slice(0, 10),
  time: (value: Date) => wallClock(value).slice(11),
  datetime: wallClock,
  datetime2: wallClock,
  smalldatetime: wallClock,
};

/** Returns a function that converts a row of the driver's values, in place, to the values that both stores return. */
export function rowReader(columns: ResultColumn[]): (row: unknown[]) => Cell[] {
  const readers = columns.flatMap(({ type }, index) => {
    const read = READERS[type?.declaration ?? ''];
    return read ? [{ index, read }] : [];
  });
  return (row) => {
    // Even in array mode, the result of FOR XML or FOR JSON comes as an object.
    if (!Array.isArray(row)) return Object.values(row);
    for (const { index, read } of readers)
      if (row[index] !== null) row[index] = read(row[index] as never, columns[index]);
    return row as Cell[];
  };
}

/** T-SQL leaves an expression without a name and allows one name twice. A JSON object can have neither. */
export function columnNames(columns: ResultColumn[]): string[] {
  const names = new Set<string>();
  for (const [index, column] of columns.entries()) {
    const name = column.name || `column${index + 1}`;
    let unique = name;
    for (let copy = 1; names.has(unique); copy++) unique = `${name}:${copy}`;
    names.add(unique);
  }
  return [...names];
}
