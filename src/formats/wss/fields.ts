// The fast path: where each column's value is in a record's bytes.
import { type Day, dayStart } from '../../core/day.js';
import type { Chunk } from '../../model/chunk.js';
import { type FieldBlock, NO_VALUE, USAGE_LOG } from '../../model/table.js';
import { secondsOfDay } from './anchor.js';
import { COMMON_TEXT, TEXT_COLUMNS, type TextColumn } from './hit.js';
import { ANCHOR_BYTES, blockDistance, GUID_BYTES, type RecordShape, TIME_AT } from './layout.js';
import { bytesSent, fieldLength, flagsByte, httpStatus } from './record.js';

const placeOf = (name: string): number => USAGE_LOG.columns.findIndex((column) => column.name === name);
const [ID, TIME, WEB_ID, COMMAND] = ['id', 'time', 'webid', 'command'].map(placeOf);
const [STATUS, BYTES, FLAGS] = ['status', 'bytes', 'flags'].map(placeOf);
const COMMON_COLUMNS = COMMON_TEXT.map(placeOf);
/** For each column of the table, its place among the record's text fields. */
export const FIELD_OF_COLUMN: number[] = USAGE_LOG.columns.map(({ name }) => TEXT_COLUMNS.indexOf(name as TextColumn));

export function locateFields(shape: RecordShape, chunk: Chunk, indexes: Uint32Array, day: Day, into: FieldBlock): void {
  const { view } = chunk;
  const { starts, lengths, numbers } = into;
  const distance = blockDistance(shape);
  const midnight = dayStart(day) / 1000;
  const first = chunk.starts[indexes[0]];
  const last = indexes[indexes.length - 1];
  into.bytes = chunk.bytes.subarray(first, chunk.starts[last] + chunk.lengths[last]);
  lengths[WEB_ID].fill(shape.version === 3 ? GUID_BYTES : NO_VALUE, 0, indexes.length);
  if (shape.version === 2) lengths[COMMAND].fill(0, 0, indexes.length);

  const [ids, times, statuses, sizes, flags] = [
    starts[ID],
    numbers[TIME],
    numbers[STATUS],
    numbers[BYTES],
    numbers[FLAGS],
  ];
  const [webIds, commands, commandLengths] = [starts[WEB_ID], starts[COMMAND], lengths[COMMAND]];
  const textStarts = COMMON_COLUMNS.map((column) => starts[column]);
  const textLengths = COMMON_COLUMNS.map((column) => lengths[column]);
  for (let row = 0; row < indexes.length; row++) {
    const at = chunk.starts[indexes[row]];
    const block = at - distance;
    ids[row] = at - first;
    times[row] = midnight + secondsOfDay(view, at + TIME_AT);
    statuses[row] = httpStatus(view, block);
    sizes[row] = bytesSent(view, block);
    flags[row] = flagsByte(view, block, shape.blockAt);
    let from = at - first + ANCHOR_BYTES;
    for (let field = 0; field < textStarts.length; field++) {
      const length = fieldLength(view, block, field);
      textStarts[field][row] = from;
      textLengths[field][row] = length;
      from += length + 1;
    }
    if (shape.version === 2) continue;
    webIds[row] = from;
    commands[row] = from + GUID_BYTES + 1;
    commandLengths[row] = fieldLength(view, block, COMMON_TEXT.length);
  }
}

/** One of the fields of `COMMON_TEXT`, byte for byte. It is for comparing, not for showing. */
export function rawField(shape: RecordShape, { bytes, view, starts }: Chunk, index: number, field: number): string {
  const block = starts[index] - blockDistance(shape);
  let from = starts[index] + ANCHOR_BYTES;
  for (let before = 0; before < field; before++) from += fieldLength(view, block, before) + 1;
  return bytes.toString('latin1', from, from + fieldLength(view, block, field));
}
