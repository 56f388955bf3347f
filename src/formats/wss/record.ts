import { isGuid } from './anchor.js';
import { ANCHOR_BYTES, BLOCK, GUID_BYTES, PROCESSED_MARK } from './layout.js';

/** From `recordEnd`: the lengths don't land on separators. */
export const BROKEN = -1;
/** From `recordEnd`: the record runs past the bytes at hand. */
export const SHORT = -2;

const COMMON_FIELDS = 7;
const LENGTH_AT = Uint8Array.from(BLOCK.lengths);
const COMMAND_LENGTH_AT = BLOCK.lengths[COMMON_FIELDS];

/** The byte length of a text field, by its index in `TEXT_COLUMNS`. */
export function fieldLength(view: DataView, block: number, field: number): number {
  return view.getUint16(block + LENGTH_AT[field], true);
}

/** Walks the record anchored at `at` by the lengths at `block`, and gives the position after its last field. */
export function recordEnd(view: DataView, at: number, block: number, version: 2 | 3): number {
  const size = view.byteLength;
  let end = at + ANCHOR_BYTES + fieldLength(view, block, 0);
  for (let field = 1; field < COMMON_FIELDS; field++) {
    if (end >= size) return SHORT;
    const separator = view.getUint8(end);
    if (separator !== 0 && !(field === 1 && separator === PROCESSED_MARK)) return BROKEN;
    end += 1 + fieldLength(view, block, field);
  }
  if (version === 3) {
    if (end + GUID_BYTES + 2 > size) return SHORT;
    if (view.getUint8(end) !== 0 || view.getUint8(end + GUID_BYTES + 1) !== 0 || !isGuid(view, end + 1)) return BROKEN;
    end += GUID_BYTES + 2 + view.getUint16(block + COMMAND_LENGTH_AT, true);
  }
  return end > size ? SHORT : end;
}

export function bytesSent(view: DataView, block: number): number {
  return view.getUint32(block + BLOCK.bytes, true);
}

export function httpStatus(view: DataView, block: number): number {
  return view.getUint16(block + BLOCK.status, true);
}

/** A header whose length block starts in its first four bytes has no room for flags. */
export function flagsByte(view: DataView, block: number, blockAt: number): number {
  return Math.min(blockAt, block) + BLOCK.flags < 0 ? 0 : view.getUint8(block + BLOCK.flags);
}
