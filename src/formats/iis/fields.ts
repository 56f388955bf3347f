// The fast path: where each column's value is in a line's bytes.

import { type FieldBlock, NO_VALUE } from '../../model/table.js';
import { BACKSLASH, CLOSE_BRACE, COMMA, DASH, OPEN_BRACE, QUOTE } from './bytes.js';
import type { LineChunk } from './decoder.js';
import { type FieldList, placeOfColumn, TEXT } from './field-list.js';

const [TIME, OTHER_FIELDS] = [placeOfColumn('time'), placeOfColumn('other_fields')];

/** Holds a block's lines and their `other_fields`. A store is done with one block before it asks for the next. */
let scratch = Buffer.alloc(0);

function startOf({ starts, fieldEnds }: LineChunk, width: number, index: number, field: number): number {
  return field === 0 ? starts[index] : fieldEnds[index * width + field - 1] + 1;
}

export function locateFields(fields: FieldList, chunk: LineChunk, indexes: Uint32Array, into: FieldBlock): void {
  const { bytes, times } = chunk;
  const first = chunk.starts[indexes[0]];
  const last = indexes[indexes.length - 1];
  into.bytes = bytes.subarray(first, chunk.starts[last] + chunk.lengths[last]);
  const seconds = into.numbers[TIME];
  for (let row = 0; row < indexes.length; row++) seconds[row] = times[indexes[row]];

  fields.fieldOfColumn.forEach((field, column) => {
    const [starts, lengths] = [into.starts[column], into.lengths[column]];
    if (field < 0) {
      if (column !== TIME) lengths.fill(NO_VALUE, 0, indexes.length);
    } else if (fields.kinds[field] === TEXT) locateTexts(chunk, indexes, fields.kinds.length, field, starts, lengths);
    else
      copyNumbers(chunk, indexes, fields.numbers.length, fields.numbers.indexOf(field), into.numbers[column], lengths);
  });
  if (fields.others.length > 0) addOtherFields(fields, chunk, indexes, into);
}

/** `starts` count from the first of these lines. */
function locateTexts(
  { bytes, fieldEnds, starts: lineStarts }: LineChunk,
  indexes: Uint32Array,
  width: number,
  field: number,
  starts: Int32Array,
  lengths: Int32Array,
): void {
  const first = lineStarts[indexes[0]];
  for (let row = 0; row < indexes.length; row++) {
    const slot = (Math.imul(indexes[row], width) + field) | 0;
    const from = (field === 0 ? lineStarts[indexes[row]] : fieldEnds[(slot - 1) | 0] + 1) | 0;
    const length = (fieldEnds[slot] - from) | 0;
    starts[row] = from - first;
    lengths[row] = length === 1 && bytes[from] === DASH ? NO_VALUE : length;
  }
}

function copyNumbers(
  { numbers }: LineChunk,
  indexes: Uint32Array,
  width: number,
  place: number,
  values: Float64Array,
  lengths: Int32Array,
): void {
  for (let row = 0; row < indexes.length; row++) {
    const value = numbers[(Math.imul(indexes[row], width) + place) | 0];
    values[row] = value;
    lengths[row] = Number.isNaN(value) ? NO_VALUE : 0;
  }
}

/** Writes each row's JSON after a copy of the lines. A value has no control character, so only two bytes need an escape. */
function addOtherFields(
  { others, names, kinds }: FieldList,
  chunk: LineChunk,
  indexes: Uint32Array,
  into: FieldBlock,
): void {
  const { bytes, fieldEnds } = chunk;
  const keys = others.map((field) => Buffer.from(`${JSON.stringify(names[field])}:"`));
  const most = 3 * into.bytes.length + indexes.length * keys.reduce((sum, key) => sum + key.length + 2, 1);
  if (scratch.length < most) scratch = Buffer.allocUnsafeSlow(most);
  const out = scratch;
  let length = into.bytes.copy(out);
  for (let row = 0; row < indexes.length; row++) {
    const start = length;
    for (let other = 0; other < others.length; other++) {
      const from = startOf(chunk, kinds.length, indexes[row], others[other]);
      const to = fieldEnds[indexes[row] * kinds.length + others[other]];
      if (to - from === 1 && bytes[from] === DASH) continue;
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
export function rawField({ fieldOfColumn, kinds }: FieldList, chunk: LineChunk, index: number, column: number): string {
  const field = fieldOfColumn[column];
  if (field < 0) return '';
  const [from, to] = [startOf(chunk, kinds.length, index, field), chunk.fieldEnds[index * kinds.length + field]];
  const text = chunk.bytes.toString('latin1', from, to);
  return text === '-' ? '' : text;
}
