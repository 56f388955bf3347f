// Reads a result of one text and some numbers straight from DuckDB's memory. No row becomes a string or an object.
import type { DuckDBDataChunk } from '@duckdb/node-api';
import { viewOf } from '../../core/hex.js';
import type { JoinedRow } from '../../model/table.js';
import { bindings, STRING_BYTES } from './driver.js';
import { asBuffer } from './read-column.js';

/** The first column is a text of more than `INLINE_BYTES` that is never NULL, and the others are of type DOUBLE. */
export function visitJoinedRows(
  { chunk, rowCount, columnCount }: DuckDBDataChunk,
  visit: (row: JoinedRow) => void,
): void {
  const vectors = Array.from({ length: columnCount }, (_, at) => bindings.data_chunk_get_vector(chunk, at));
  const texts = asBuffer(bindings.vector_get_data(vectors[0], rowCount * STRING_BYTES));
  const columns = vectors.slice(1).map((vector) => {
    const numbers = new Float64Array(bindings.vector_get_data(vector, rowCount * 8).slice().buffer);
    const validity = bindings.vector_get_validity(vector, Math.ceil(rowCount / 64) * 8);
    for (let at = 0; validity && at < rowCount; at++) if (!(validity[at >> 3] & (1 << (at & 7)))) numbers[at] = NaN;
    return numbers;
  });
  const length = (at: number): number => texts.readUInt32LE(at * STRING_BYTES);
  // The top byte of an address may hold a tag, which a number would not keep exactly.
  const distance = (from: number, to: number): number =>
    (texts.readInt32LE(to * STRING_BYTES + 12) - texts.readInt32LE(from * STRING_BYTES + 12)) * 2 ** 32 +
    (texts.readUInt32LE(to * STRING_BYTES + 8) - texts.readUInt32LE(from * STRING_BYTES + 8));

  const row: JoinedRow = { view: viewOf(texts), start: 0, end: 0, numbers: new Float64Array(columns.length) };
  // Texts that lie side by side are fetched in one piece.
  for (let first = 0, next = 0; first < rowCount; first = next) {
    let size = 0;
    for (; next < rowCount && distance(first, next) === size; next++) size += length(next);
    const pointerAt = texts.byteOffset + first * STRING_BYTES + 8;
    row.view = viewOf(asBuffer(bindings.get_data_from_pointer(texts.buffer as ArrayBuffer, pointerAt, size)));
    row.end = 0;
    for (let at = first; at < next; at++) {
      row.start = row.end;
      row.end += length(at);
      for (let column = 0; column < columns.length; column++) row.numbers[column] = columns[column][at];
      visit(row);
    }
  }
  // The garbage collector does not know how much a chunk holds, and would free it much later.
  bindings.data_chunk_reset(chunk);
}
