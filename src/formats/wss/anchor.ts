import { ANCHOR_BYTES, GUID_BYTES, TIME_AT } from './layout.js';

/** For two characters read as a little-endian u16, the byte that they spell in hex, or -1. */
const HEX_PAIRS: Int16Array = new Int16Array(0x10000).fill(-1);
const HEX_DIGITS = '0123456789abcdefABCDEF';
for (const high of HEX_DIGITS) {
  for (const low of HEX_DIGITS)
    HEX_PAIRS[high.charCodeAt(0) | (low.charCodeAt(0) << 8)] = Number.parseInt(high + low, 16);
}

const HYPHEN = 0x2d;
const COLON = 0x3a;

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** The number that four hex digits spell, or a negative one. */
export function hexQuad(view: DataView, at: number): number {
  const word = view.getInt32(at, true);
  return (HEX_PAIRS[word & 0xffff] << 8) | HEX_PAIRS[word >>> 16];
}

export function isGuid(view: DataView, at: number): boolean {
  const digits =
    hexQuad(view, at) |
    hexQuad(view, at + 4) |
    hexQuad(view, at + 9) |
    hexQuad(view, at + 14) |
    hexQuad(view, at + 19) |
    hexQuad(view, at + 24) |
    hexQuad(view, at + 28) |
    hexQuad(view, at + 32);
  return (
    digits >= 0 &&
    view.getUint8(at + 8) === HYPHEN &&
    view.getUint8(at + 13) === HYPHEN &&
    view.getUint8(at + 18) === HYPHEN &&
    view.getUint8(at + 23) === HYPHEN
  );
}

function twoDigits(view: DataView, at: number, limit: number): number {
  const tens = view.getUint8(at) - 0x30;
  const ones = view.getUint8(at + 1) - 0x30;
  const value = tens * 10 + ones;
  return tens >= 0 && ones >= 0 && ones <= 9 && value < limit ? value : -0x100000;
}

/** The seconds since midnight that `HH:MM:SS` names, or a negative number. */
export function secondsOfDay(view: DataView, at: number): number {
  return twoDigits(view, at, 24) * 3600 + twoDigits(view, at + 3, 60) * 60 + twoDigits(view, at + 6, 60);
}

/** Whether `<GUID> NUL <HH:MM:SS> NUL` stands at `at`. */
export function isAnchor(view: DataView, at: number): boolean {
  return (
    at + ANCHOR_BYTES <= view.byteLength &&
    view.getUint8(at + TIME_AT + 2) === COLON &&
    view.getUint8(at + TIME_AT + 5) === COLON &&
    view.getUint8(at + GUID_BYTES) === 0 &&
    view.getUint8(at + ANCHOR_BYTES - 1) === 0 &&
    secondsOfDay(view, at + TIME_AT) >= 0 &&
    isGuid(view, at)
  );
}

/** The first anchor at or after `from`, or -1. */
export function findAnchor(view: DataView, from: number): number {
  for (let at = from, last = view.byteLength - ANCHOR_BYTES; at <= last; at++) {
    if (view.getUint8(at + TIME_AT + 2) === COLON && isAnchor(view, at)) return at;
  }
  return -1;
}
