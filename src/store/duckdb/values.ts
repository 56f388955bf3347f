import type { DuckDBAppender, DuckDBDataChunk, DuckDBType, DuckDBValue, DuckDBValueConverter } from '@duckdb/node-api';
import type { Value } from '../../model/table.js';
import { type Cell, exactNumber } from '../database.js';
import { duckdb } from './driver.js';
import { readColumn } from './read-column.js';

const { DuckDBTypeId: Type } = duckdb;

const toCell: DuckDBValueConverter<Cell> = (value: DuckDBValue, type: DuckDBType): Cell => {
  if (typeof value === 'bigint') return exactNumber(`${value}`);
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof duckdb.DuckDBBlobValue) return Buffer.from(value.bytes);
  if (value instanceof duckdb.DuckDBDecimalValue) return exactNumber(value.toString());
  if (value instanceof duckdb.DuckDBTimestampTZValue && value.isFinite) return new Date(Number(value.micros / 1000n));
  switch (type.typeId) {
    case Type.TIMESTAMP:
    case Type.TIMESTAMP_S:
    case Type.TIMESTAMP_MS:
    case Type.TIMESTAMP_NS:
      return value.toString().replace(' ', 'T');
    case Type.LIST:
    case Type.ARRAY:
    case Type.STRUCT:
    case Type.MAP:
    case Type.UNION:
      return duckdb.JsonDuckDBValueConverter(value, type, toCell as never);
    default:
      return value.toString();
  }
};

export function rowsOf(chunk: DuckDBDataChunk): Cell[][] {
  const columns = Array.from(
    { length: chunk.columnCount },
    (_, at) => readColumn(chunk, at) ?? chunk.convertColumnValues(at, toCell),
  );
  return Array.from({ length: chunk.rowCount }, (_, row) => columns.map((cells) => cells[row]));
}

export function toParameter(value: Value): DuckDBValue {
  if (value instanceof Date) return duckdb.timestampTZValue(BigInt(value.getTime()) * 1000n);
  if (Buffer.isBuffer(value)) return duckdb.blobValue(value);
  // The driver would bind any whole number as a 32-bit one.
  return typeof value === 'number' && Number.isInteger(value) ? BigInt(value) : value;
}

/** The value as an SQL literal, unless that would need any escaping. */
export function plainLiteral(value: Value): string | undefined {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? `CAST(${value} AS BIGINT)` : undefined;
  if (typeof value === 'string') return /^[\w :.-]*$/.test(value) ? `'${value}'` : undefined;
  const year = value instanceof Date ? value.getUTCFullYear() : 0;
  return year >= 1 && year <= 9999 ? `CAST('${(value as Date).toISOString()}' AS TIMESTAMPTZ)` : undefined;
}

/** The appender casts to the column's type. */
export function append(appender: DuckDBAppender, value: Value): void {
  if (typeof value === 'string') appender.appendVarchar(value);
  else if (typeof value === 'number') appender.appendDouble(value);
  else if (typeof value === 'boolean') appender.appendBoolean(value);
  else if (value === null) appender.appendNull();
  else if (value instanceof Date) appender.appendTimestampTZ(duckdb.timestampTZValue(BigInt(value.getTime()) * 1000n));
  else appender.appendBlob(value);
}
