import { hexQuad } from '../../core/hex.js';
import { ANCHOR_BYTES, GUID_BYTES, TIME_AT } from './layout.js';

const HYPHEN = 0x2d;
const COLON = 0x3a;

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

/** The first anchor at or after `from`, or -1. It jumps from colon to colon, which crosses zeros at memory speed. */
export function findAnchor(view: DataView, from: number): number {
  const bytes = Buffer.from(view.buffer, view.byteOffset, view.byteLength);
  const colonAt = TIME_AT + 2;
  for (let colon = bytes.indexOf(COLON, from + colonAt); colon >= 0; colon = bytes.indexOf(COLON, colon + 1)) {
    if (isAnchor(view, colon - colonAt)) return colon - colonAt;
  }
  return -1;
}
