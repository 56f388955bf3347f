/** For two characters read as a little-endian u16, the byte that they spell in hex, or -1. */
const HEX_PAIRS: Int16Array = new Int16Array(0x10000).fill(-1);
const HEX_DIGITS = '0123456789abcdefABCDEF';
for (const high of HEX_DIGITS) {
  for (const low of HEX_DIGITS)
    HEX_PAIRS[high.charCodeAt(0) | (low.charCodeAt(0) << 8)] = Number.parseInt(high + low, 16);
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** The number that the four hex digits at `at` spell. It is negative when one of them is no hex digit. */
export function hexQuad(view: DataView, at: number): number {
  const word = view.getInt32(at, true);
  return (HEX_PAIRS[word & 0xffff] << 8) | HEX_PAIRS[word >>> 16];
}
