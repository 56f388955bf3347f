// Copies of a log often have other line ends. So a file is read as if each line ended in one CR LF, as IIS writes it,
// and a line's offset is its place in that text. All copies then have the same lines at the same offsets.

import type { ByteSource } from '../../model/byte-source.js';
import { CR, CTRL_Z, LF } from './bytes.js';
import { SCAN_MARGIN } from './scanner.js';

/** IIS cuts its own fields at a few KiB, and the fields that a site adds at 64 KiB together. */
export const LONGEST_LINE = 256 * 1024;

/** How the first line of a file's header ends. */
export type LineEnd = 'CR LF' | 'LF' | 'CR';

/** Where a file's text lies: after any byte-order mark, and before any zeros at its end. */
export interface Text {
  start: number;
  end: number;
  lineEnd: LineEnd;
}

export interface Window {
  /** Lines up to `end`, and at least `SCAN_MARGIN` bytes more. */
  bytes: Buffer;
  end: number;
  /** The offset of `bytes[0]`. */
  base: number;
  /** Only the last window has it: the bytes after `end` that are a line with no end. */
  unended?: number;
}

/** A stretch of the file as it was read. The next starts at `end`. Unless it is the last, `SCAN_MARGIN` bytes or more follow that. */
export interface Piece {
  bytes: Buffer;
  end: number;
  isLast: boolean;
}

const terminatorOf = (lineEnd: LineEnd): number => (lineEnd === 'CR' ? CR : LF);

export async function* piecesOf(readWindow: ByteSource['read'], text: Text, chunkBytes: number): AsyncGenerator<Piece> {
  let [position, size] = [text.start, chunkBytes];
  for (;;) {
    const bytes = (await readWindow(position, size)).subarray(0, text.end - position);
    if (position + size >= text.end) {
      yield { bytes, end: bytes.length, isLast: true };
      return;
    }
    const lineStart = lastLineStart(bytes, terminatorOf(text.lineEnd));
    if (lineStart === 0 && size < 2 * LONGEST_LINE) {
      size *= 2;
      continue;
    }
    // With no line end in so many bytes they are damage, but a line may start near their end.
    const end = lineStart || bytes.length - LONGEST_LINE;
    yield { bytes, end, isLast: false };
    [position, size] = [position + end, chunkBytes];
  }
}

/** The piece with IIS's own line ends. `base` is its offset in that form. */
export function windowOf({ bytes, end, isLast }: Piece, lineEnd: LineEnd, base: number): Window {
  if (isLast) {
    // `copy a+b c` ends its file with a Ctrl-Z.
    const last = bytes.at(-1) === CTRL_Z && isLineEnd(bytes[end - 2]) ? bytes.subarray(0, -1) : bytes;
    const whole = last.at(-1) === CR ? last.length : last.lastIndexOf(terminatorOf(lineEnd)) + 1;
    const lines = withCrLf(bytes.subarray(0, whole), lineEnd);
    const padded = Buffer.concat([lines, last.subarray(whole), Buffer.alloc(SCAN_MARGIN)]);
    return { bytes: padded, end: lines.length, base, unended: last.length - whole };
  }
  const raw = bytes.subarray(0, end);
  const lines = withCrLf(raw, lineEnd);
  const isWhole = lines === raw && isLineEnd(raw[end - 1]);
  return { bytes: isWhole ? bytes : Buffer.concat([lines, Buffer.alloc(SCAN_MARGIN)]), end: lines.length, base };
}

function isLineEnd(byte: number): boolean {
  return byte === LF || byte === CR;
}

/** The last place, before the margin, where a line starts; or 0. */
function lastLineStart(bytes: Buffer, terminator: number): number {
  for (let at = bytes.length - SCAN_MARGIN - 1; at > 0; at--) {
    at = bytes.lastIndexOf(terminator, at);
    if (at >= 0 && !isLineEnd(bytes[at + 1])) return at + 1;
  }
  return 0;
}

/**
 * The bytes with one CR LF for each run of line ends, so that empty lines count for nothing. In a file that has its own
 * line ends still, noise is left as it is: the lines after an overwritten stretch then keep their offsets.
 */
function withCrLf(bytes: Buffer, lineEnd: LineEnd): Buffer {
  const terminator = terminatorOf(lineEnd);
  let out: Buffer | undefined;
  let [copied, length] = [0, 0];
  for (let start = 0; start < bytes.length; ) {
    let end = bytes.indexOf(terminator, start);
    if (end < 0 && bytes[bytes.length - 1] !== CR) break;
    if (end < 0) end = bytes.length - 1;
    let next = end + 1;
    while (end > start && bytes[end - 1] === CR) end--;
    while (isLineEnd(bytes[next])) next++;
    const isCrLf = next - end === 2 && bytes[end] === CR && bytes[end + 1] === LF;
    if (!isCrLf && (lineEnd !== 'CR LF' || looksLikeLine(bytes.toString('latin1', start, end)))) {
      // At worst every line is one byte, and gains one.
      out ??= Buffer.allocUnsafe(bytes.length + (bytes.length >> 1) + 2);
      length += bytes.copy(out, length, copied, end);
      out[length++] = CR;
      out[length++] = LF;
      copied = next;
    }
    start = next;
  }
  return out ? Buffer.from(out.subarray(0, length + bytes.copy(out, length, copied))) : bytes;
}

function looksLikeLine(line: string): boolean {
  return /^[ -\xff]*$/.test(line) && /^#[A-Z][a-z]+:|\d\d:\d\d:\d\d/.test(line);
}
