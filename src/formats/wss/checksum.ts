// The ledger stores these checksums, so the arithmetic is part of the database format and must never change.
import { viewOf } from '../../core/hex.js';
import { mix } from '../../model/mix.js';
import { COMMON_TEXT, type RecordValues } from './hit.js';
import { ANCHOR_BYTES, GUID_BYTES } from './layout.js';
import { bytesSent, fieldLength, httpStatus } from './record.js';

const SEPARATORS = COMMON_TEXT.length - 1;
/** Sets the bit that tells `a` from `A`. Digits, `-` and `:` have it already. */
const LOWER_CASE = 0x20202020;

/** Takes the checksum of a record and looks at each byte of its text, in one pass. */
export class RecordScanner {
  /** Of the record last scanned. It leaves out the processed mark, the flags and the letter case of GUIDs. */
  checksum = 0;
  private highBits = 0;

  /** Whether the record last scanned is all ASCII, and so reads the same in every encoding. */
  get ascii(): boolean {
    return (this.highBits & 0x80808080) === 0;
  }

  /** Scans a record that `recordEnd` has walked. False when a field holds a NUL. */
  scan(view: DataView, at: number, end: number, block: number, version: 2 | 3): boolean {
    const markAt = at + ANCHOR_BYTES + fieldLength(view, block, 0);
    const mark = view.getUint8(markAt);
    view.setUint8(markAt, 0);
    const commandAt = version === 3 ? end - fieldLength(view, block, COMMON_TEXT.length) : -1;
    const whole = this.sum(view, at, end, commandAt, httpStatus(view, block), bytesSent(view, block));
    view.setUint8(markAt, mark);
    return whole;
  }

  /** `commandAt` is -1 for a record with no web GUID and command. */
  sum(view: DataView, at: number, end: number, commandAt: number, status: number, bytes: number): boolean {
    this.checksum = mix(mix(end - at, status), bytes | 0);
    this.highBits = 0;
    this.addFolded(view, at, at + ANCHOR_BYTES - 2);
    this.checksum = mix(this.checksum, view.getUint8(at + ANCHOR_BYTES - 2));
    if (commandAt < 0) return this.addText(view, at + ANCHOR_BYTES, end, SEPARATORS);
    const webAt = commandAt - GUID_BYTES - 1;
    this.addFolded(view, webAt, webAt + GUID_BYTES);
    return this.addText(view, at + ANCHOR_BYTES, webAt - 1, SEPARATORS) && this.addText(view, commandAt, end, 0);
  }

  private addFolded(view: DataView, from: number, to: number): void {
    let sum = this.checksum;
    for (let at = from; at < to; at += 4) sum = mix(sum, view.getInt32(at, true) | LOWER_CASE);
    this.checksum = sum;
  }

  private addText(view: DataView, from: number, to: number, separators: number): boolean {
    let sum = this.checksum;
    let bits = this.highBits;
    let nuls = 0;
    let at = from;
    for (; at + 4 <= to && nuls <= separators; at += 4) {
      const word = view.getInt32(at, true);
      // The top bit of each byte that is zero; the product adds those bits up.
      const zeros = ~(((word & 0x7f7f7f7f) + 0x7f7f7f7f) | 0 | word) & 0x80808080;
      nuls += Math.imul(zeros >>> 7, 0x01010101) >>> 24;
      bits |= word;
      sum = mix(sum, word);
    }
    let rest = 0;
    for (; at < to && nuls <= separators; at++) {
      const byte = view.getUint8(at);
      if (byte === 0) nuls++;
      rest = (rest << 8) | byte;
    }
    this.checksum = mix(sum, rest);
    this.highBits = bits | rest;
    return nuls === separators;
  }
}

/** The checksum of a table row: its record's, had that been UTF-8, with the two columns that a record's leaves out. */
export function rowChecksum(recordChecksum: number, flags: number, executionId: number): number {
  return mix(mix(recordChecksum | 0, flags), executionId | 0) >>> 0;
}

const scanner = new RecordScanner();

/** `rowChecksum` from a row's values. `time` may have a date before it, which takes no part. */
export function checksumOfRow(row: RecordValues, executionId: number): number {
  const fields = [row.id, row.time.slice(-8), ...COMMON_TEXT.map((column) => row[column])];
  // WSS 2.0 has no command, so one that was put there changes the sum.
  if (row.webid !== null || row.command !== '') fields.push(row.webid ?? ' '.repeat(GUID_BYTES), row.command);
  const bytes = Buffer.from(fields.join('\0'));
  const commandAt = fields.length > COMMON_TEXT.length + 2 ? bytes.length - Buffer.byteLength(row.command) : -1;
  scanner.sum(viewOf(bytes), 0, bytes.length, commandAt, row.status, row.bytes);
  return rowChecksum(scanner.checksum, row.flags, executionId);
}
