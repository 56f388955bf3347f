// The types of `UsageLog` that the driver is slow to read: it makes a native buffer for each string, and an object with
// big integers for each GUID and time. That would be most of the cost of `verify`, `export` and an unchanged run.
import type { DuckDBDataChunk } from '@duckdb/node-api';
import { DAY_MS, dayAt } from '../../core/day.js';
import type { Cell } from '../database.js';
import { bindings, duckdb, INLINE_BYTES, STRING_BYTES } from './driver.js';

type IsValid = (row: number) => boolean;
/** Returns nothing when it meets a value that only the driver can convert. */
type Reader = (data: Buffer, rows: number, isValid: IsValid) => Cell[] | undefined;

const WORD = 2 ** 32;
const LAST_DAY = Date.UTC(9999, 11, 31) / DAY_MS;

function int64(data: Buffer, at: number): number {
  return data.readInt32LE(at + 4) * WORD + data.readUInt32LE(at);
}

/** Strings that lie side by side in DuckDB's memory are fetched in one piece. */
const readText: Reader = (data, rows, isValid) => {
  const cells: Cell[] = new Array(rows).fill(null);
  const address = (row: number): number => int64(data, row * STRING_BYTES + 8);
  const length = (row: number): number => data.readUInt32LE(row * STRING_BYTES);
  const words = new DataView(data.buffer, data.byteOffset, data.length);
  const repeats = (row: number): boolean => {
    if (row === 0 || !isValid(row - 1)) return false;
    for (let at = row * STRING_BYTES; at < (row + 1) * STRING_BYTES; at += 4) {
      if (words.getInt32(at) !== words.getInt32(at - STRING_BYTES)) return false;
    }
    return true;
  };
  const outside: number[] = [];
  for (let row = 0; row < rows; row++) {
    if (!isValid(row)) continue;
    const at = row * STRING_BYTES + 4;
    if (length(row) <= INLINE_BYTES) {
      cells[row] = repeats(row) ? cells[row - 1] : data.toString('utf8', at, at + length(row));
    } else if (Number.isSafeInteger(address(row) + length(row))) outside.push(row);
    else return undefined;
  }
  for (let first = 0, next = 0; first < outside.length; first = next) {
    const start = address(outside[first]);
    let end = start;
    for (; next < outside.length && address(outside[next]) >= start && address(outside[next]) <= end; next++) {
      end = Math.max(end, address(outside[next]) + length(outside[next]));
    }
    const pointerAt = data.byteOffset + outside[first] * STRING_BYTES + 8;
    const bytes = asBuffer(bindings.get_data_from_pointer(data.buffer as ArrayBuffer, pointerAt, end - start));
    for (const row of outside.slice(first, next)) {
      cells[row] = bytes.toString('utf8', address(row) - start, address(row) - start + length(row));
    }
  }
  return cells;
};

const readGuids: Reader = (data, rows, isValid) => {
  const backwards = Buffer.from(data).reverse();
  for (let at = 0; at < backwards.length; at += 16) backwards[at] ^= 0x80;
  const hex = backwards.toString('hex');
  return Array.from({ length: rows }, (_, row) => {
    const at = (rows - 1 - row) * 32;
    const part = (from: number, to: number): string => hex.slice(at + from, at + to);
    return isValid(row) ? `${part(0, 8)}-${part(8, 12)}-${part(12, 16)}-${part(16, 20)}-${part(20, 32)}` : null;
  });
};

/** Only for whole seconds from 1970 on, as a hit's time has. */
const readTimes: Reader = (data, rows, isValid) => {
  const cells: Cell[] = new Array(rows).fill(null);
  const two = (value: number): string => `${Math.floor(value / 10)}${Math.floor(value) % 10}`;
  let [midnight, day] = [-1, ''];
  for (let row = 0; row < rows; row++) {
    if (!isValid(row)) continue;
    const micros = int64(data, row * 8);
    if (micros < 0 || !Number.isSafeInteger(micros) || micros % 1e6 !== 0) return undefined;
    const seconds = (micros / 1e6) % (DAY_MS / 1000);
    if (micros - seconds * 1e6 !== midnight) {
      midnight = micros - seconds * 1e6;
      day = new Date(midnight / 1000).toISOString().slice(0, 11);
    }
    cells[row] = `${day}${two(seconds / 3600)}:${two((seconds / 60) % 60)}:${two(seconds % 60)}`;
  }
  return cells;
};

/** Only for the years 1970 to 9999. */
const readDays: Reader = (data, rows, isValid) => {
  const cells: Cell[] = new Array(rows).fill(null);
  const days = new Map<number, string>();
  for (let row = 0; row < rows; row++) {
    if (!isValid(row)) continue;
    const number = data.readInt32LE(row * 4);
    if (number < 0 || number > LAST_DAY) return undefined;
    if (!days.has(number)) days.set(number, dayAt((number * DAY_MS) / 1000));
    cells[row] = days.get(number) as string;
  }
  return cells;
};

const readBigIntegers: Reader = (data, rows, isValid) => {
  const cells = Array.from({ length: rows }, (_, row) => (isValid(row) ? int64(data, row * 8) : null));
  return cells.every((cell) => cell === null || Number.isSafeInteger(cell)) ? cells : undefined;
};

const READERS: Record<number, [width: number, read: Reader]> = {
  [duckdb.DuckDBTypeId.VARCHAR]: [STRING_BYTES, readText],
  [duckdb.DuckDBTypeId.UUID]: [16, readGuids],
  [duckdb.DuckDBTypeId.TIMESTAMP]: [8, readTimes],
  [duckdb.DuckDBTypeId.DATE]: [4, readDays],
  [duckdb.DuckDBTypeId.BIGINT]: [8, readBigIntegers],
};

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** A column's cells, or nothing when the driver must convert its type or one of its values. */
export function readColumn({ chunk, rowCount }: DuckDBDataChunk, column: number): Cell[] | undefined {
  const vector = bindings.data_chunk_get_vector(chunk, column);
  const [width, read] = READERS[bindings.get_type_id(bindings.vector_get_column_type(vector))] ?? [];
  if (!read || rowCount === 0) return undefined;
  const validity = bindings.vector_get_validity(vector, Math.ceil(rowCount / 64) * 8);
  const isValid: IsValid = (row) => !validity || (validity[row >> 3] & (1 << (row & 7))) !== 0;
  return read(asBuffer(bindings.vector_get_data(vector, rowCount * width)), rowCount, isValid);
}
