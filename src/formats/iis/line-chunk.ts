// A chunk of IIS lines, with what scanning has found out about them. No line is read again for its row.
import { viewOf } from '../../core/hex.js';
import { arrayBeside } from '../../model/block-pool.js';
import type { Chunk } from '../../model/chunk.js';
import type { RecordLayout } from '../../model/log-format.js';
import type { FieldList } from './field-list.js';

/** A store takes the values column by column, so all the lines' values of one field lie together. */
export interface ScannedFields {
  /** How many lines each field has room for. */
  room: number;
  /** For each field that is text and each line: where it starts, and its length, or `NO_VALUE` for `-`. */
  starts: Int32Array;
  lengths: Int32Array;
  /** For each field that is a number and each line: its value, or NaN for `-`. */
  numbers: Float64Array;
}

/** Lines of one shape. */
export interface LineChunk extends Chunk {
  scanned: ScannedFields;
  times: Float64Array;
  afterHeader: Set<number>;
}

function roomForLines(bytes: Buffer, room: number, { counts }: FieldList): ScannedFields {
  return {
    room,
    starts: arrayBeside(bytes, Int32Array, room * counts.texts),
    lengths: arrayBeside(bytes, Int32Array, room * counts.texts),
    numbers: arrayBeside(bytes, Float64Array, room * counts.numbers),
  };
}

export function emptyChunk(
  layout: RecordLayout,
  fields: FieldList,
  bytes: Buffer,
  base: number,
  room: number,
): LineChunk {
  return {
    layout,
    bytes,
    view: viewOf(bytes),
    base,
    count: 0,
    starts: arrayBeside(bytes, Uint32Array, room),
    lengths: arrayBeside(bytes, Uint32Array, room),
    checksums: arrayBeside(bytes, Uint32Array, room),
    ascii: arrayBeside(bytes, Uint8Array, room),
    times: arrayBeside(bytes, Float64Array, room),
    scanned: roomForLines(bytes, room, fields),
    afterHeader: new Set(),
    spans: [],
    tail: undefined,
  };
}

/** Copies all the lines that `from` has room for, to those from `index` on. */
export function copyLines(from: ScannedFields, to: ScannedFields, index: number, { counts }: FieldList): void {
  const copy = (source: Int32Array | Float64Array, target: typeof source, fields: number): void => {
    for (let field = 0; field < fields; field++) {
      for (let line = 0; line < from.room; line++)
        target[field * to.room + index + line] = source[field * from.room + line];
    }
  };
  copy(from.starts, to.starts, counts.texts);
  copy(from.lengths, to.lengths, counts.texts);
  copy(from.numbers, to.numbers, counts.numbers);
}

/** Doubles its room. */
export function grow(chunk: LineChunk, fields: FieldList): void {
  const doubled = <Numbers extends Uint32Array | Uint8Array | Float64Array>(old: Numbers): Numbers => {
    const larger = new (old.constructor as new (length: number) => Numbers)(old.length * 2);
    larger.set(old);
    return larger;
  };
  for (const name of ['starts', 'lengths', 'checksums'] as const) chunk[name] = doubled(chunk[name]);
  chunk.ascii = doubled(chunk.ascii);
  chunk.times = doubled(chunk.times);
  const larger = roomForLines(chunk.bytes, chunk.starts.length, fields);
  copyLines(chunk.scanned, larger, 0, fields);
  chunk.scanned = larger;
}
