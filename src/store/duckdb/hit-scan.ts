// The hot path. A table function hands DuckDB its column vectors straight from the records' bytes, so no hit
// becomes a string, nothing is parsed twice, and no spool file with personal data touches the disk.
import type { DuckDBConnection, DuckDBDataChunk, DuckDBType } from '@duckdb/node-api';
import { hexQuad, viewOf } from '../../core/hex.js';
import { type Column, FieldBlock, NO_VALUE, type Table } from '../../model/table.js';
import type { HitBatch, HitPart } from '../database.js';
import { bindings, duckdb, INLINE_BYTES, STRING_BYTES } from './driver.js';

export const ROW_GROUP = 122_880;
const VECTOR_ROWS = bindings.vector_size();
const WORD = 2 ** 32;
const NO_NULLS = Buffer.alloc(VECTOR_ROWS / 8, 0xff);

const TYPES: Record<Column['type'], [type: DuckDBType, bytes: number]> = {
  text: [duckdb.VARCHAR, STRING_BYTES],
  guid: [duckdb.UUID, 16],
  time: [duckdb.TIMESTAMP, 8],
  integer: [duckdb.INTEGER, 4],
  bigint: [duckdb.BIGINT, 8],
};

/** A column's values as DuckDB's C interface lays them out, in little-endian 32-bit words. */
class Vector {
  readonly words: Int32Array<ArrayBuffer>;
  /** A bit for each row, which is 0 for NULL. */
  readonly validity = new Uint8Array(VECTOR_ROWS / 8).fill(0xff);

  constructor(readonly column: Column) {
    this.words = new Int32Array((VECTOR_ROWS * TYPES[column.type][1]) / 4);
  }

  setNulls(first: number, end: number): void {
    const width = this.words.length / VECTOR_ROWS;
    this.words.fill(0, first * width, end * width);
    for (let row = first; row < end; row++) setNull(this.validity, row);
  }

  sendTo(target: ReturnType<typeof bindings.data_chunk_get_vector>, rows: number): void {
    const { words, validity } = this;
    bindings.copy_data_to_vector(target, 0, words.buffer, 0, rows * TYPES[this.column.type][1]);
    if (NO_NULLS.equals(validity)) return;
    bindings.vector_ensure_validity_writable(target);
    bindings.copy_data_to_vector_validity(target, 0, validity.buffer, 0, validity.length);
    validity.fill(0xff);
  }
}

function setNull(validity: Uint8Array, row: number): void {
  validity[row >> 3] &= ~(1 << (row & 7));
}

/** An address in DuckDB's memory, as its low and high words. */
type Address = [low: number, high: number];

/** What one of DuckDB's threads is inserting. */
interface Lane {
  /**
   * Holds a copy of the records in DuckDB's memory, for the string values to point into. It is reset for each vector:
   * the thread has copied its last vector into the table before it asks for the next.
   */
  arena: DuckDBDataChunk;
  /** The rest of its row group, and how many records of the first part are sent. */
  parts: HitPart[];
  sent: number;
}

/** A thread that is given whole row groups compresses them by itself. Any other share is written twice. */
function intoRowGroups(parts: HitPart[]): HitPart[][] {
  const groups: HitPart[][] = [];
  let room = 0;
  for (const part of parts) {
    for (let from = 0; from < part.indexes.length; ) {
      if (room === 0) {
        groups.push([]);
        room = ROW_GROUP;
      }
      const indexes = part.indexes.subarray(from, from + room);
      groups[groups.length - 1].push({ chunk: part.chunk, indexes, day: part.day, fileId: part.fileId });
      from += indexes.length;
      room -= indexes.length;
    }
  }
  return groups;
}

export class HitScan {
  private readonly fields: FieldBlock;
  /** One for each of the table's own columns. */
  private readonly values: Vector[];
  private readonly fileId = new Vector({ name: 'file_id', type: 'integer' });
  private readonly offset = new Vector({ name: 'file_offset', type: 'bigint' });
  private readonly executionId = new Vector({ name: 'execution_id', type: 'integer' });
  private readonly vectors: Vector[];
  private groups: HitPart[][] = [];
  /** Kept from batch to batch, since only the garbage collector would free one. */
  private readonly arenas: DuckDBDataChunk[] = [];
  private lanes = 0;
  private rowsLeft = 0;
  private onTaken: HitBatch['onTaken'];

  constructor(
    connection: DuckDBConnection,
    private readonly table: Table,
  ) {
    this.fields = new FieldBlock(table, VECTOR_ROWS);
    this.values = table.columns.map((column) => new Vector(column));
    this.vectors = [...this.values, this.fileId, this.offset, this.executionId];
    const scan = duckdb.DuckDBTableFunction.create({
      name: `batch_of_${table.name}`,
      bindFunction: (info) => {
        for (const { column } of this.vectors) info.addResultColumn(column.name, TYPES[column.type][0]);
      },
      initFunction: (info) => info.setMaxThreads(this.groups.length),
      localInitFunction: (info) => info.setInitData(this.newLane()),
      mainFunction: (info, output) => this.fill(info.localInitData as Lane, output),
    });
    connection.registerTableFunction(scan);
  }

  async insert(connection: DuckDBConnection, { parts, executionId, onTaken }: HitBatch): Promise<void> {
    const { name } = this.table;
    const expected = parts.reduce((sum, part) => sum + part.indexes.length, 0);
    this.groups = intoRowGroups(parts.splice(0));
    this.lanes = 0;
    this.rowsLeft = expected;
    this.onTaken = onTaken;
    this.executionId.words.fill(executionId);
    const { rowsChanged } = await connection.run(`INSERT INTO ${name} BY NAME FROM batch_of_${name}()`);
    if (rowsChanged !== expected) throw new Error(`${rowsChanged} of a batch's ${expected} hits were written.`);
  }

  private newLane(): Lane {
    this.arenas[this.lanes] ??= duckdb.DuckDBDataChunk.create([duckdb.BLOB]);
    return { arena: this.arenas[this.lanes++], parts: [], sent: 0 };
  }

  private fill(lane: Lane, { chunk: output }: DuckDBDataChunk): void {
    lane.arena.reset();
    if (lane.parts.length === 0) lane.parts = this.groups.shift() ?? [];
    let rows = 0;
    for (let slot = 0; lane.parts.length > 0 && rows < VECTOR_ROWS; slot++) {
      const [part] = lane.parts;
      const indexes = part.indexes.subarray(lane.sent, lane.sent + VECTOR_ROWS - rows);
      part.chunk.layout.locateFields(part.chunk, indexes, part.day, this.fields);
      this.write(part, indexes, rows, copyToArena(lane.arena, this.fields, slot));
      rows += indexes.length;
      lane.sent += indexes.length;
      if (lane.sent === part.indexes.length) {
        lane.parts.shift();
        lane.sent = 0;
      }
    }
    bindings.data_chunk_set_size(output, rows);
    for (const [index, vector] of this.vectors.entries())
      vector.sendTo(bindings.data_chunk_get_vector(output, index), rows);
    this.rowsLeft -= rows;
    // Not with the last rows: a lane asks once more, and the caller's next work would keep it waiting for the answer.
    if (rows === 0 && this.rowsLeft === 0) this.onTaken?.();
  }

  /** Writes the located fields from row `first` on. `address` is the one that `copyToArena` gave. */
  private write({ chunk, fileId }: HitPart, indexes: Uint32Array, first: number, address: Address): void {
    const { bytes, starts, lengths, numbers, absent } = this.fields;
    const [view, count] = [viewOf(bytes), indexes.length];
    this.values.forEach((vector, at) => {
      const { type } = vector.column;
      if (absent.has(at)) vector.setNulls(first, first + count);
      else if (type === 'text') writeTexts(vector, first, count, view, starts[at], lengths[at], address);
      else if (type === 'guid') writeGuids(vector, first, count, view, starts[at], lengths[at]);
      else writeNumbers(vector, first, count, numbers[at], lengths[at]);
    });
    this.fileId.words.fill(fileId, first, first + count);
    for (let row = 0; row < count; row++) {
      writeInt64(this.offset.words, (first + row) * 2, chunk.base + chunk.starts[indexes[row]]);
    }
  }
}

/** Copies the part of the block's bytes that has values. Gives the address that `bytes[0]` would then have. */
function copyToArena(arena: DuckDBDataChunk, { bytes, from }: FieldBlock, slot: number): Address {
  const vector = bindings.data_chunk_get_vector(arena.chunk, 0);
  bindings.vector_assign_string_element_len(vector, slot, bytes.subarray(from));
  const strings = viewOf(bindings.vector_get_data(vector, (slot + 1) * STRING_BYTES));
  const low = strings.getUint32(slot * STRING_BYTES + 8, true) - from;
  const high = strings.getUint32(slot * STRING_BYTES + 12, true);
  return low < 0 ? [low + WORD, high - 1] : [low, high];
}

function writeNumbers(vector: Vector, first: number, count: number, numbers: Float64Array, lengths: Int32Array): void {
  const { words, validity, column } = vector;
  const narrow = column.type === 'integer';
  // DuckDB counts a time in microseconds.
  const scale = column.type === 'time' ? 1e6 : 1;
  for (let row = 0; row < count; row++) {
    if (lengths[row] === NO_VALUE) setNull(validity, first + row);
    else if (narrow) words[first + row] = numbers[row];
    else writeInt64(words, (first + row) * 2, numbers[row] * scale);
  }
}

function writeInt64(words: Int32Array, at: number, value: number): void {
  const high = Math.floor(value / WORD);
  words[at] = value - high * WORD;
  words[at + 1] = high;
}

/** A UUID is a 128-bit integer with its top bit flipped, so that it sorts like its text. */
function writeGuids(
  vector: Vector,
  first: number,
  count: number,
  view: DataView,
  starts: Int32Array,
  lengths: Int32Array,
): void {
  const { words, validity } = vector;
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

/** The bits of a word's first bytes. */
function maskOf(bytes: number): number {
  return bytes >= 4 ? -1 : bytes <= 0 ? 0 : (1 << (bytes << 3)) - 1;
}

function writeTexts(
  vector: Vector,
  first: number,
  count: number,
  view: DataView,
  starts: Int32Array,
  lengths: Int32Array,
  [low, high]: Address,
): void {
  const { words, validity } = vector;
  // From this start on, the address's low word overflows into its high one.
  const carryFrom = Math.min(WORD - low, 2 ** 31 - 1) | 0;
  const [lowWord, highWord, lastWhole] = [low | 0, high | 0, (view.byteLength - INLINE_BYTES) | 0];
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
      for (let byte = 0; byte < length; byte++) words[at + 1 + (byte >> 2)] |= view.getUint8(from + byte) << (byte * 8);
    }
  }
}
