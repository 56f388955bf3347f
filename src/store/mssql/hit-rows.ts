// The hot path: records' bytes to the driver's rows.
import { dayStart } from '../../core/day.js';
import { secondsOfDay } from '../../formats/wss/anchor.js';
import { COMMON_TEXT, TEXT_COLUMNS } from '../../formats/wss/hit.js';
import { ANCHOR_BYTES, blockDistance, GUID_BYTES, TIME_AT } from '../../formats/wss/layout.js';
import { bytesSent, fieldLength, flagsByte, httpStatus } from '../../formats/wss/record.js';
import type { HitBatch, HitPart, Value } from '../database.js';

/** The order of a row's values. */
export const HIT_COLUMNS = [
  ...TEXT_COLUMNS,
  ...(['id', 'webid', 'time', 'status', 'bytes', 'flags', 'file_id', 'file_offset', 'execution_id'] as const),
];

export function hitRows({ executionId, parts, rows: hits }: HitBatch): Value[][] {
  const rows: Value[][] = [];
  for (const part of parts.splice(0)) addPart(rows, part, executionId);
  for (const hit of hits) rows.push(HIT_COLUMNS.map((name) => (name === 'execution_id' ? executionId : hit[name])));
  return rows;
}

function addPart(rows: Value[][], { chunk, indexes, fileId, day }: HitPart, executionId: number): void {
  const { bytes, view, starts, lengths, ascii, layout, base } = chunk;
  const distance = blockDistance(layout);
  const midnight = dayStart(day);
  const fields = layout.version === 3 ? TEXT_COLUMNS.length : COMMON_TEXT.length;
  for (const index of indexes) {
    const at = starts[index];
    const block = at - distance;
    // One string for the record, of which an ASCII field is a slice that copies nothing.
    const record = bytes.toString('latin1', at, at + lengths[index]);
    const row: Value[] = [];
    let webId: string | null = null;
    let from = ANCHOR_BYTES;
    for (let field = 0; field < fields; field++) {
      if (field === COMMON_TEXT.length) {
        webId = record.slice(from, from + GUID_BYTES);
        from += GUID_BYTES + 1;
      }
      const to = from + fieldLength(view, block, field);
      row.push(ascii[index] ? record.slice(from, to) : bytes.toString('utf8', at + from, at + to));
      from = to + 1;
    }
    if (fields < TEXT_COLUMNS.length) row.push('');
    row.push(
      record.slice(0, GUID_BYTES),
      webId,
      new Date(midnight + secondsOfDay(view, at + TIME_AT) * 1000),
      httpStatus(view, block),
      bytesSent(view, block),
      flagsByte(view, block, layout.blockAt),
      fileId,
      base + at,
      executionId,
    );
    rows.push(row);
  }
}
