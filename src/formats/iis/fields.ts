// The fast path: where each column's value is in a line's bytes.

import { type FieldBlock, NO_VALUE } from '../../model/table.js';
import { BACKSLASH, CLOSE_BRACE, COMMA, OPEN_BRACE, QUOTE } from './bytes.js';
import { type FieldList, placeOfColumn, TEXT } from './field-list.js';
import type { LineChunk } from './line-chunk.js';

const [TIME, OTHER_FIELDS] = [placeOfColumn('time'), placeOfColumn('other_fields')];

/** Holds a block's lines and their `other_fields`. A store is done with one block before it asks for the next. */
let scratch = Buffer.alloc(0);

/** Where a field's values start in the arrays of `ScannedFields`. */
function firstSlot({ ranks }: FieldList, { scanned }: LineChunk, field: number): number {
  return scanned.room * ranks[field];
}

export function locateFields(fields: FieldList, chunk: LineChunk, indexes: Uint32Array, into: FieldBlock): void {
  const { bytes, times, scanned } = chunk;
  const last = indexes[indexes.length - 1];
  into.bytes = bytes.subarray(0, chunk.starts[last] + chunk.lengths[last]);
  into.from = chunk.starts[indexes[0]];
  into.absent.clear();
  pick(times, 0, indexes, into.numbers[TIME]);

  fields.fieldOfColumn.forEach((field, column) => {
    if (column === TIME || (column === OTHER_FIELDS && fields.others.length > 0)) return;
    if (field < 0) {
      into.markAbsent(column, indexes.length);
      return;
    }
    const slot = firstSlot(fields, chunk, field);
    if (fields.kinds[field] === TEXT) {
      pick(scanned.starts, slot, indexes, into.starts[column]);
      pick(scanned.lengths, slot, indexes, into.lengths[column]);
    } else {
      pick(scanned.numbers, slot, indexes, into.numbers[column]);
    }
  });
  if (fields.others.length > 0) addOtherFields(fields, chunk, indexes, into);
}

/** Copies the values of these lines. Those of the chunk's first line are at `slot`. */
function pick(values: Int32Array | Float64Array, slot: number, indexes: Uint32Array, into: typeof values): void {
  const { length } = indexes;
  const isUnbroken = indexes[length - 1] - indexes[0] === length - 1;
  if (isUnbroken) into.set(values.subarray(slot + indexes[0], slot + indexes[0] + length));
  else for (let row = 0; row < length; row++) into[row] = values[slot + indexes[row]];
}

/** Writes each row's JSON after a copy of the lines. A value has no control character, so only two bytes need an escape. */
function addOtherFields(fields: FieldList, chunk: LineChunk, indexes: Uint32Array, into: FieldBlock): void {
  const [{ others, names }, { bytes }, { starts, lengths }] = [fields, chunk, chunk.scanned];
  const slots = others.map((field) => firstSlot(fields, chunk, field));
  const keys = others.map((field) => Buffer.from(`${JSON.stringify(names[field])}:"`));
  const most = 3 * into.bytes.length + indexes.length * keys.reduce((sum, key) => sum + key.length + 2, 1);
  if (scratch.length < most) scratch = Buffer.allocUnsafeSlow(most);
  const out = scratch;
  let length = into.from + into.bytes.copy(out, into.from, into.from);
  for (let row = 0; row < indexes.length; row++) {
    const start = length;
    for (let other = 0; other < others.length; other++) {
      const slot = slots[other] + indexes[row];
      if (lengths[slot] === NO_VALUE) continue;
      const from = starts[slot];
      const to = from + lengths[slot];
      out[length] = length === start ? OPEN_BRACE : COMMA;
      length++;
      const key = keys[other];
      for (let at = 0; at < key.length; at++) out[length++] = key[at];
      for (let at = from; at < to; at++) {
        if (bytes[at] === QUOTE || bytes[at] === BACKSLASH) out[length++] = BACKSLASH;
        out[length++] = bytes[at];
      }
      out[length++] = QUOTE;
    }
    if (length > start) out[length++] = CLOSE_BRACE;
    into.starts[OTHER_FIELDS][row] = start;
    into.lengths[OTHER_FIELDS][row] = length > start ? length - start : NO_VALUE;
  }
  into.bytes = out.subarray(0, length);
}

/** A column's text, byte for byte, or '' for none. It is for comparing, not for showing. */
export function rawField(fields: FieldList, chunk: LineChunk, index: number, column: number): string {
  const field = fields.fieldOfColumn[column];
  if (field < 0) return '';
  const slot = firstSlot(fields, chunk, field) + index;
  const [from, length] = [chunk.scanned.starts[slot], chunk.scanned.lengths[slot]];
  return length === NO_VALUE ? '' : chunk.bytes.toString('latin1', from, from + length);
}
