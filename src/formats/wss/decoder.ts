import { viewOf } from '../../core/hex.js';
import { type ByteSource, contentEnd } from '../../model/byte-source.js';
import { CHUNK_BYTES, type Chunk, MAX_RAW_BYTES, type Span, type Tail } from '../../model/chunk.js';
import type { DecodeOptions, RecordLayout } from '../../model/log-format.js';
import { findAnchor, isAnchor } from './anchor.js';
import { RecordScanner } from './checksum.js';
import { ANCHOR_BYTES, blockDistance, type Layout, longestGap, MAX_PADDING, MAX_RECORD_BYTES } from './layout.js';
import { recordEnd, SHORT } from './record.js';

type ProvenLayout = Layout & RecordLayout;

export async function* decode(source: ByteSource, layout: ProvenLayout, options: DecodeOptions): AsyncGenerator<Chunk> {
  const { from, chunkBytes = CHUNK_BYTES, readWindow = source.read.bind(source) } = options;
  const walker = new Walker(layout, from === undefined ? layout.start : from - layout.headerBytes);
  /** Where the zeros at the file's end start. It is looked up at the first window with no record. */
  let zerosFrom: number | undefined;
  for (let size = chunkBytes; ; ) {
    const base = walker.nextBase;
    const bytes = await readWindow(base, size);
    const pastContent = zerosFrom !== undefined && base > zerosFrom + MAX_RECORD_BYTES;
    const last = bytes.length < size || base + size >= source.size || pastContent;
    const { chunk, gaps } = walker.walk(bytes, base, last);
    for (const [start, end] of gaps) chunk.spans.push(await spanOf(source, chunk, layout, start, end));
    if (last) {
      const end = Math.max(walker.done, zerosFrom ?? (await contentEnd(source, walker.done)));
      chunk.tail = await tailOf(source, chunk, layout, walker, end);
      yield chunk;
      return;
    }
    if (chunk.count > 0) yield chunk;
    else zerosFrom ??= await contentEnd(source, walker.done);
    // A window that got less than halfway holds a record that is too long for it.
    size = walker.nextBase - base < size / 2 ? size * 2 : chunkBytes;
  }
}

/** Follows the records through one window of bytes after another. */
class Walker {
  /** The end of the last good record. */
  done: number;
  /** Where the next record's header would start with no padding. */
  expected: number;
  /** Every anchor before this offset has been tried. */
  private searchFrom: number;
  /** The last gap seen between a record's end and the next anchor. It predicts the next one. */
  private stride: number;
  private readonly scanner = new RecordScanner();

  constructor(
    private readonly layout: ProvenLayout,
    start: number,
  ) {
    this.done = start;
    this.expected = start;
    this.searchFrom = start + blockDistance(layout);
    this.stride = layout.headerBytes;
  }

  get nextBase(): number {
    return Math.max(0, this.searchFrom - this.layout.headerBytes);
  }

  walk(bytes: Buffer, base: number, last: boolean): { chunk: Chunk; gaps: [number, number][] } {
    const { layout, scanner } = this;
    const { version, headerBytes, finalSeparator } = layout;
    const distance = blockDistance(layout);
    const longest = longestGap(layout);
    const view = viewOf(bytes);
    const chunk = emptyChunk(layout, bytes, view, base);
    const gaps: [number, number][] = [];
    let done = this.done - base;
    let searchFrom = this.searchFrom - base;
    let stride = this.stride;
    for (;;) {
      let at = done + stride;
      if (at < searchFrom || !isAnchor(view, at)) at = findAnchor(view, searchFrom);
      if (at < 0) {
        searchFrom = Math.max(searchFrom, bytes.length - ANCHOR_BYTES + 1);
        break;
      }
      const end = recordEnd(view, at, at - distance, version);
      if (!last && (end === SHORT || (end >= 0 && end + headerBytes + ANCHOR_BYTES > bytes.length))) {
        searchFrom = at;
        break;
      }
      const good =
        end >= 0 &&
        (!finalSeparator || end === bytes.length || bytes[end] === 0 || isAnchor(view, end + headerBytes)) &&
        scanner.scan(view, at, end, at - distance, version);
      if (!good) {
        searchFrom = at + 1;
        continue;
      }
      if (at - done > longest) gaps.push([this.expected, base + at - headerBytes]);
      else stride = at - done;
      if (chunk.count === chunk.starts.length) grow(chunk);
      chunk.starts[chunk.count] = at;
      chunk.lengths[chunk.count] = end - at;
      chunk.checksums[chunk.count] = scanner.checksum;
      chunk.ascii[chunk.count++] = scanner.ascii ? 1 : 0;
      done = end;
      searchFrom = end + distance;
      this.expected = base + end + (finalSeparator ? 1 : 0);
    }
    this.done = base + done;
    this.searchFrom = base + searchFrom;
    this.stride = stride;
    return { chunk, gaps };
  }
}

function emptyChunk(layout: RecordLayout, bytes: Buffer, view: DataView, base: number): Chunk {
  const room = (bytes.length >> 8) + 1;
  const [starts, lengths, checksums] = [new Uint32Array(room), new Uint32Array(room), new Uint32Array(room)];
  const ascii = new Uint8Array(room);
  // `tail` is there from the start: V8 compiles the hot loops again for a chunk of another shape.
  return { layout, bytes, view, base, count: 0, starts, lengths, checksums, ascii, spans: [], tail: undefined };
}

function grow(chunk: Chunk): void {
  const room = chunk.count * 2;
  for (const name of ['starts', 'lengths', 'checksums'] as const) {
    const larger = new Uint32Array(room);
    larger.set(chunk[name]);
    chunk[name] = larger;
  }
  const ascii = new Uint8Array(room);
  ascii.set(chunk.ascii);
  chunk.ascii = ascii;
}

async function spanOf(source: ByteSource, chunk: Chunk, layout: Layout, start: number, end: number): Promise<Span> {
  const length = Math.min(end - start, MAX_RAW_BYTES);
  const at = start - chunk.base;
  const raw = at >= 0 ? chunk.bytes.subarray(at, at + length) : await source.read(start, length);
  const anchor = findAnchor(viewOf(raw.subarray(0, longestGap(layout) + ANCHOR_BYTES)), 0);
  return { code: 'damaged', start, end, offset: start + (anchor < 0 ? layout.headerBytes : anchor), raw };
}

/** `end` is the offset after the last byte that is not zero. */
async function tailOf(source: ByteSource, chunk: Chunk, layout: Layout, walker: Walker, end: number): Promise<Tail> {
  const { done, expected } = walker;
  const zeros = Math.max(0, source.size - Math.max(end, expected));
  if (end <= Math.max(expected, done + (layout.noisyPadding ? MAX_PADDING : 0))) return { span: undefined, zeros };

  const span = await spanOf(source, chunk, layout, expected, end);
  const view = viewOf(span.raw);
  const at = span.offset - span.start;
  const block = at - blockDistance(layout);
  const cut = isAnchor(view, at)
    ? block >= 0 && recordEnd(view, at, block, layout.version) === SHORT
    : span.raw.length < longestGap(layout) + ANCHOR_BYTES;
  return { span: { ...span, code: cut ? 'incomplete' : 'damaged' }, zeros };
}
