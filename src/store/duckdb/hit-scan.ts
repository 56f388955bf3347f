// The hot path. A table function hands DuckDB its column vectors straight from the records' bytes, so no hit
// becomes a string, nothing is parsed twice, and no spool file with personal data touches the disk.
import type { DuckDBConnection, DuckDBDataChunk, DuckDBType } from '@duckdb/node-api';
import { dayStart } from '../../core/day.js';
import { hexQuad, secondsOfDay, viewOf } from '../../formats/wss/anchor.js';
import { COMMON_TEXT, TEXT_COLUMNS } from '../../formats/wss/hit.js';
import { ANCHOR_BYTES, blockDistance, GUID_BYTES, TIME_AT } from '../../formats/wss/layout.js';
import { bytesSent, fieldLength, flagsByte, httpStatus } from '../../formats/wss/record.js';
import type { HitPart } from '../database.js';
import { bindings, duckdb, INLINE_BYTES, STRING_BYTES } from './driver.js';

export const ROW_GROUP = 122_880;
const VECTOR_ROWS = bindings.vector_size();
const WORD = 2 ** 32;

/** A column's values as DuckDB's C interface lays them out, in little-endian 32-bit words. */
interface Column {
  name: string;
  type: DuckDBType;
  width: number;
  words: Int32Array<ArrayBuffer>;
}

function column(name: string, type: DuckDBType, width: number): Column {
  return { name, type, width, words: new Int32Array((VECTOR_ROWS * width) / 4) };
}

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
      groups[groups.length - 1].push({ ...part, indexes });
      from += indexes.length;
      room -= indexes.length;
    }
  }
  return groups;
}

export class HitScan {
  private readonly text = TEXT_COLUMNS.map((name) => column(name, duckdb.VARCHAR, STRING_BYTES));
  private readonly id = column('id', duckdb.UUID, 16);
  private readonly webId = column('webid', duckdb.UUID, 16);
  private readonly time = column('time', duckdb.TIMESTAMP, 8);
  private readonly status = column('status', duckdb.INTEGER, 4);
  private readonly bytes = column('bytes', duckdb.BIGINT, 8);
  private readonly flags = column('flags', duckdb.INTEGER, 4);
  private readonly fileId = column('file_id', duckdb.INTEGER, 4);
  private readonly offset = column('file_offset', duckdb.BIGINT, 8);
  private readonly executionId = column('execution_id', duckdb.INTEGER, 4);
  private readonly columns = [
    ...this.text,
    ...[this.id, this.webId, this.time, this.status, this.bytes, this.flags],
    ...[this.fileId, this.offset, this.executionId],
  ];
  private groups: HitPart[][] = [];
  /** Kept from batch to batch, since only the garbage collector would free one. */
  private readonly arenas: DuckDBDataChunk[] = [];
  private lanes = 0;

  constructor(private readonly connection: DuckDBConnection) {
    const scan = duckdb.DuckDBTableFunction.create({
      name: 'batch_hits',
      bindFunction: (info) => {
        for (const { name, type } of this.columns) info.addResultColumn(name, type);
      },
      initFunction: (info) => info.setMaxThreads(this.groups.length),
      localInitFunction: (info) => info.setInitData(this.newLane()),
      mainFunction: (info, output) => this.fill(info.localInitData as Lane, output),
    });
    connection.registerTableFunction(scan);
  }

  async insert(parts: HitPart[], executionId: number): Promise<void> {
    const expected = parts.reduce((sum, part) => sum + part.indexes.length, 0);
    this.groups = intoRowGroups(parts.splice(0));
    this.lanes = 0;
    this.executionId.words.fill(executionId);
    const { rowsChanged } = await this.connection.run('INSERT INTO UsageLog BY NAME FROM batch_hits()');
    if (rowsChanged !== expected) throw new Error(`${rowsChanged} of a batch's ${expected} hits were written.`);
  }

  private newLane(): Lane {
    this.arenas[this.lanes] ??= duckdb.DuckDBDataChunk.create([duckdb.BLOB]);
    return { arena: this.arenas[this.lanes++], parts: [], sent: 0 };
  }

  private fill(lane: Lane, { chunk: output }: DuckDBDataChunk): void {
    lane.arena.reset();
    if (lane.parts.length === 0) lane.parts = this.groups.shift() ?? [];
    const noWebId: [number, number][] = [];
    let rows = 0;
    for (let slot = 0; lane.parts.length > 0 && rows < VECTOR_ROWS; slot++) {
      const [part] = lane.parts;
      const indexes = part.indexes.subarray(lane.sent, lane.sent + VECTOR_ROWS - rows);
      this.write(part, indexes, rows, this.copyToArena(lane, part, indexes, slot));
      if (part.chunk.layout.version === 2) noWebId.push([rows, rows + indexes.length]);
      rows += indexes.length;
      lane.sent += indexes.length;
      if (lane.sent === part.indexes.length) {
        lane.parts.shift();
        lane.sent = 0;
      }
    }

    bindings.data_chunk_set_size(output, rows);
    this.columns.forEach(({ words, width }, index) => {
      bindings.copy_data_to_vector(bindings.data_chunk_get_vector(output, index), 0, words.buffer, 0, rows * width);
    });
    if (noWebId.length === 0) return;
    const valid = new Uint8Array(VECTOR_ROWS / 8).fill(0xff);
    for (const [from, to] of noWebId) for (let row = from; row < to; row++) valid[row >> 3] &= ~(1 << (row & 7));
    const vector = bindings.data_chunk_get_vector(output, this.columns.indexOf(this.webId));
    bindings.vector_ensure_validity_writable(vector);
    bindings.copy_data_to_vector_validity(vector, 0, valid.buffer, 0, valid.length);
  }

  /** Gives the address, as its low and high words, that position 0 of the chunk has in the copy. */
  private copyToArena({ arena }: Lane, { chunk }: HitPart, indexes: Uint32Array, slot: number): [number, number] {
    const last = indexes[indexes.length - 1];
    const from = chunk.starts[indexes[0]];
    const vector = bindings.data_chunk_get_vector(arena.chunk, 0);
    const records = chunk.bytes.subarray(from, chunk.starts[last] + chunk.lengths[last]);
    bindings.vector_assign_string_element_len(vector, slot, records);
    const strings = viewOf(bindings.vector_get_data(vector, (slot + 1) * STRING_BYTES));
    const address = strings.getBigUint64(slot * STRING_BYTES + 8, true) - BigInt(from);
    return [Number(address & 0xffffffffn), Number(address >> 32n)];
  }

  private write(part: HitPart, indexes: Uint32Array, firstRow: number, [low, high]: [number, number]): void {
    const { view, starts, layout, base } = part.chunk;
    const distance = blockDistance(layout);
    const midnight = dayStart(part.day) * 1000;
    const text = this.text.map(({ words }) => words);
    const fields = layout.version === 3 ? TEXT_COLUMNS.length : COMMON_TEXT.length;
    this.fileId.words.fill(part.fileId, firstRow, firstRow + indexes.length);
    if (layout.version === 2) text[COMMON_TEXT.length].fill(0, firstRow * 4, (firstRow + indexes.length) * 4);

    for (let index = 0, row = firstRow; index < indexes.length; index++, row++) {
      const at = starts[indexes[index]];
      const block = at - distance;
      writeGuid(this.id.words, row * 4, view, at);
      writeInt64(this.time.words, row * 2, midnight + secondsOfDay(view, at + TIME_AT) * 1e6);
      writeInt64(this.offset.words, row * 2, base + at);
      this.bytes.words[row * 2] = bytesSent(view, block);
      this.status.words[row] = httpStatus(view, block);
      this.flags.words[row] = flagsByte(view, block, layout.blockAt);
      let from = at + ANCHOR_BYTES;
      for (let field = 0; field < fields; field++) {
        if (field === COMMON_TEXT.length) {
          writeGuid(this.webId.words, row * 4, view, from);
          from += GUID_BYTES + 1;
        }
        const length = fieldLength(view, block, field);
        writeString(text[field], row * 4, view, from, length, low, high);
        from += length + 1;
      }
    }
  }
}

function writeInt64(words: Int32Array, at: number, value: number): void {
  const high = Math.floor(value / WORD);
  words[at] = value - high * WORD;
  words[at + 1] = high;
}

/** A UUID is a 128-bit integer with its top bit flipped, so that it sorts like its text. */
function writeGuid(words: Int32Array, at: number, view: DataView, from: number): void {
  words[at + 3] = ((hexQuad(view, from) << 16) | hexQuad(view, from + 4)) ^ 0x80000000;
  words[at + 2] = (hexQuad(view, from + 9) << 16) | hexQuad(view, from + 14);
  words[at + 1] = (hexQuad(view, from + 19) << 16) | hexQuad(view, from + 24);
  words[at] = (hexQuad(view, from + 28) << 16) | hexQuad(view, from + 32);
}

function writeString(
  words: Int32Array,
  at: number,
  view: DataView,
  from: number,
  length: number,
  low: number,
  high: number,
): void {
  words[at] = length;
  if (length > INLINE_BYTES) {
    words[at + 1] = view.getInt32(from, true);
    words[at + 2] = low + from;
    words[at + 3] = low + from >= WORD ? high + 1 : high;
    return;
  }
  // DuckDB compares short strings as whole words, so the unused bytes must be zero.
  words[at + 1] = words[at + 2] = words[at + 3] = 0;
  for (let byte = 0; byte < length; byte++) words[at + 1 + (byte >> 2)] |= view.getUint8(from + byte) << (byte * 8);
}
