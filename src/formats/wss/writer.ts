import { COMMON_TEXT, type RecordValues, TEXT_COLUMNS } from './hit.js';
import { BANNER, BANNER_BYTES, BLOCK, MAX_FIELD_BYTES, type RecordShape } from './layout.js';

/** The published layout of WSS 3.0. */
export const WSS3: RecordShape = { version: 3, headerBytes: 50, blockAt: 11 };

export function fileHeader(shape: RecordShape): Buffer {
  return Buffer.from(shape.version === 3 ? BANNER.padEnd(BANNER_BYTES) : '');
}

/** One record with its header and a final separator. `time` is `HH:MM:SS`, and text is written as UTF-8. */
export function writeRecord(values: RecordValues, shape: RecordShape = WSS3): Buffer {
  const fields = [values.id.toUpperCase(), values.time, ...COMMON_TEXT.map((column) => values[column])];
  if (shape.version === 3) fields.push((values.webid ?? values.id).toUpperCase(), values.command);
  const text = `${fields.join('\0')}\0`;
  const record = Buffer.allocUnsafe(shape.headerBytes + Buffer.byteLength(text)).fill(0, 0, shape.headerBytes);
  record.write(text, shape.headerBytes);

  const { blockAt } = shape;
  (shape.version === 3 ? TEXT_COLUMNS : COMMON_TEXT).forEach((column, field) => {
    record.writeUInt16LE(Buffer.byteLength(values[column]), blockAt + BLOCK.lengths[field]);
  });
  record.writeUInt32LE(values.bytes, blockAt + BLOCK.bytes);
  record.writeUInt16LE(values.status, blockAt + BLOCK.status);
  if (blockAt + BLOCK.flags >= 0) {
    record[blockAt + BLOCK.flags] = values.flags;
    record.writeUInt16LE(Math.min(record.length, MAX_FIELD_BYTES), blockAt - 2);
  }
  if (shape.headerBytes - blockAt >= BLOCK.size + 2) record.write('\r\n', shape.headerBytes - 2);
  return record;
}
