// A column's values as DuckDB's C interface lays them out. They are written straight from the records' bytes.
import type { DuckDBType } from '@duckdb/node-api';
import { hexQuad } from '../../core/hex.js';
import { type Column, NO_VALUE } from '../../model/table.js';
import { bindings, duckdb, INLINE_BYTES, STRING_BYTES } from './driver.js';

export const VECTOR_ROWS = bindings.vector_size();
const WORD = 2 ** 32;
const NO_NULLS = Buffer.alloc(VECTOR_ROWS / 8, 0xff);

export const TYPES: Record<Column['type'], { type: DuckDBType; bytes: number }> = {
  text: { type: duckdb.VARCHAR, bytes: STRING_BYTES },
  guid: { type: duckdb.UUID, bytes: 16 },
  time: { type: duckdb.TIMESTAMP, bytes: 8 },
  integer: { type: duckdb.INTEGER, bytes: 4 },
  bigint: { type: duckdb.BIGINT, bytes: 8 },
};

/** Each `write` method writes `count` rows from row `first` on, and takes their values from the start of its arrays. */
export class Vector {
  /** Little-endian. */
  private readonly words: Int32Array<ArrayBuffer>;
  /** A bit for each row, which is 0 for NULL. */
  private readonly validity = new Uint8Array(VECTOR_ROWS / 8).fill(0xff);

  constructor(readonly type: Column['type']) {
    this.words = new Int32Array((VECTOR_ROWS * TYPES[type].bytes) / 4);
  }

  /** Afterwards no row is NULL. */
  sendTo(target: ReturnType<typeof bindings.data_chunk_get_vector>, rows: number): void {
    const { words, validity } = this;
    bindings.copy_data_to_vector(target, 0, words.buffer, 0, rows * TYPES[this.type].bytes);
    if (NO_NULLS.equals(validity)) return;
    bindings.vector_ensure_validity_writable(target);
    bindings.copy_data_to_vector_validity(target, 0, validity.buffer, 0, validity.length);
    validity.fill(0xff);
  }

  writeNulls(first: number, count: number): void {
    const { words, validity } = this;
    const [end, width] = [first + count, words.length / VECTOR_ROWS];
    words.fill(0, first * width, end * width);
    // Eight rows at a time, where they share a byte.
    let row = first;
    for (; row < end && row % 8 !== 0; row++) setNull(validity, row);
    for (; row + 8 <= end; row += 8) validity[row >> 3] = 0;
    for (; row < end; row++) setNull(validity, row);
  }

  /** For a column of integers. */
  writeConstant(first: number, count: number, value: number): void {
    this.words.fill(value, first, first + count);
  }

  /** NaN is NULL. A time is given in seconds. */
  writeNumbers(first: number, count: number, numbers: Float64Array): void {
    const { words, validity } = this;
    const isNarrow = this.type === 'integer';
    // DuckDB counts a time in microseconds.
    const scale = this.type === 'time' ? 1e6 : 1;
    for (let row = 0; row < count; row++) {
      const value = numbers[row] * scale;
      const at = (first + row) | 0;
      if (Number.isNaN(value)) setNull(validity, at);
      else if (isNarrow) words[at] = value;
      else {
        // The array keeps a number's low word.
        words[at << 1] = value;
        words[(at << 1) | 1] = Math.floor(value / WORD);
      }
    }
  }

  /** A UUID is a 128-bit integer with its top bit flipped, so that it sorts like its text. */
  writeGuids(first: number, count: number, view: DataView, starts: Int32Array, lengths: Int32Array): void {
    const { words, validity } = this;
    for (let row = 0, at = first * 4; row < count; row++, at += 4) {
      if (lengths[row] === NO_VALUE) {
        setNull(validity, first + row);
        continue;
      }
      const from = starts[row];
      words[at + 3] = ((hexQuad(view, from) << 16) | hexQuad(view, from + 4)) ^ 0x80000000;
      words[at + 2] = (hexQuad(view, from + 9) << 16) | hexQuad(view, from + 14);
      words[at + 1] = (hexQuad(view, from + 19) << 16) | hexQuad(view, from + 24);
      words[at] = (hexQuad(view, from + 28) << 16) | hexQuad(view, from + 32);
    }
  }

  /** A long text points into a copy of `view`'s bytes, which DuckDB has at `address`. */
  writeTexts(
    first: number,
    count: number,
    view: DataView,
    starts: Int32Array,
    lengths: Int32Array,
    address: bigint,
  ): void {
    const { words, validity } = this;
    const lowWord = Number(BigInt.asIntN(32, address)) | 0;
    const highWord = Number(address >> 32n) | 0;
    // From this start on, the address's low word overflows into its high one.
    const carryFrom = Math.min(WORD - (lowWord >>> 0), 2 ** 31 - 1) | 0;
    const lastWhole = (view.byteLength - INLINE_BYTES) | 0;
    for (let row = 0; row < count; row++) {
      const at = (first + row) << 2;
      const from = starts[row];
      const length = lengths[row];
      if (length > INLINE_BYTES) {
        words[at] = length;
        words[at | 1] = view.getInt32(from, true);
        words[at | 2] = (lowWord + from) | 0;
        words[at | 3] = from < carryFrom ? highWord : (highWord + 1) | 0;
      } else if (length > 0 && from <= lastWhole) {
        // DuckDB compares short strings as whole words, so the unused bytes must be zero.
        words[at] = length;
        words[at | 1] = view.getInt32(from, true) & maskOf(length);
        words[at | 2] = view.getInt32((from + 4) | 0, true) & maskOf(length - 4);
        words[at | 3] = view.getInt32((from + 8) | 0, true) & maskOf(length - 8);
      } else {
        // No text, or one so near the end that three words can't be read.
        if (length === NO_VALUE) setNull(validity, first + row);
        words[at] = Math.max(0, length);
        words[at | 1] = words[at | 2] = words[at | 3] = 0;
        for (let byte = 0; byte < length; byte++) {
          words[at + 1 + (byte >> 2)] |= view.getUint8(from + byte) << (byte * 8);
        }
      }
    }
  }
}

function setNull(validity: Uint8Array, row: number): void {
  validity[row >> 3] &= ~(1 << (row & 7));
}

/** The bits of a word's first bytes. */
function maskOf(bytes: number): number {
  return bytes >= 4 ? -1 : bytes <= 0 ? 0 : (1 << (bytes << 3)) - 1;
}
