import { viewOf } from '../../core/hex.js';
import type { ByteSource } from '../../model/byte-source.js';
import { CHUNK_BYTES, type Chunk, MAX_RAW_BYTES, type Span } from '../../model/chunk.js';
import type { DecodeOptions, RecordLayout } from '../../model/log-format.js';
import { IIS_LOG } from '../../model/table.js';
import { CR, HASH, LF } from './bytes.js';
import { Headers, type LineShape, storedShape } from './header.js';
import { copyLines, emptyChunk, grow, type LineChunk, type ScannedFields } from './line-chunk.js';
import { LONGEST_LINE, type Piece, piecesOf, type Text, type Window, windowOf } from './line-ends.js';
import { LineScanner } from './scanner.js';
import { hideSecretParameters, hideSecretsInDamage } from './secrets.js';

/** Where a line may start inside a broken one, whose own end is lost. */
const LINE_START = /\d{4}-\d\d-\d\d \d\d:\d\d:\d\d |#(Software|Date|Fields): /g;

/** What joining files leaves before a line: a byte-order mark, and the Ctrl-Z with which `copy` ends a file. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: Ctrl-Z is one
const JOINT = /^(?:\xef\xbb\xbf|\x1a(?=[#\r\xef]))+(?:\r\n)?/;

export interface IisFile {
  text: Text;
  /** That of its first header. */
  shape: LineShape;
  layoutOf(shape: LineShape): RecordLayout;
}

/** A line can only be read by the headers before it, so with `from` too the file is gone through from its start. */
export async function* decode(source: ByteSource, file: IisFile, options: DecodeOptions): AsyncGenerator<LineChunk> {
  const { from = 0, chunkBytes = CHUNK_BYTES, readWindow = source.read.bind(source) } = options;
  const walker = new Walker(file, from);
  let base = 0;
  for await (const piece of piecesOf(readWindow, file.text, chunkBytes)) {
    const usual = walker.takeUsual(piece, base);
    if (usual) {
      base += piece.end;
      yield usual;
      continue;
    }
    const logged = windowOf(piece, file.text.lineEnd, base);
    base += logged.end;
    const window = { ...logged, bytes: hideSecretParameters(logged.bytes) };
    const chunks = walker.walk(window);
    if (window.unended !== undefined) {
      if (chunks.length === 0) chunks.push(walker.newChunk(window, file.shape, 0));
      const last = chunks[chunks.length - 1];
      last.bytes = window.bytes.subarray(0, window.end + window.unended);
      last.tail = { span: walker.lastSpan(window), zeros: source.size - file.text.end };
    }
    yield* chunks;
  }
}

/** Broken lines since the last good one, with any headers between them. */
interface Damage {
  start: number;
  end: number;
  shape: LineShape;
  /** Copies of its bytes in the windows that are past. */
  pieces: Buffer[];
}

class Walker {
  private readonly headers = new Headers();
  private readonly scanner = new LineScanner();
  private damage: Damage | undefined;
  private afterHeader = false;
  /** How long lines were so far, to judge how many a window holds. */
  private usualLength = 128;
  /** Takes the fields of a line whose chunk is not known yet. */
  private readonly spare: ScannedFields = {
    room: 1,
    starts: new Int32Array(0),
    lengths: new Int32Array(0),
    numbers: new Float64Array(IIS_LOG.columns.length),
  };

  constructor(
    private readonly file: IisFile,
    private readonly from: number,
  ) {}

  /**
   * Most pieces are nothing but good lines of the shape in force, each with its CR LF. Scanning proves that, so their
   * line ends need no pass of their own. For any other piece this gives nothing, and changes nothing.
   */
  takeUsual({ bytes, end, isLast }: Piece, base: number): LineChunk | undefined {
    const { headers } = this;
    const { shape, lastTime } = headers;
    const mayBeUsual = !isLast && base >= this.from && bytes[end - 1] === LF && bytes[end - 2] === CR;
    if (!mayBeUsual || !shape || this.damage || this.afterHeader) return undefined;
    const chunk = this.newChunk({ bytes: hideSecretParameters(bytes), end, base }, shape, this.likelyLines(end, shape));
    if (this.takeGoodLines(chunk, shape, 0, end) < end) {
      headers.lastTime = lastTime;
      return undefined;
    }
    this.noteLineLength(end, chunk);
    return chunk;
  }

  walk(window: Window): LineChunk[] {
    const { headers, scanner } = this;
    const { bytes, end, base } = window;
    const view = viewOf(bytes);
    const chunks: LineChunk[] = [];
    let chunk: LineChunk | undefined;
    let shape: LineShape | undefined;
    for (let at = 0; at < end; ) {
      if (chunk && shape && shape === headers.shape && !this.damage) at = this.takeGoodLines(chunk, shape, at, end);
      if (at === end) break;
      const next = bytes[at] === HASH ? -1 : this.tryLine(bytes, view, at);
      if (next < 0) {
        at = this.passOver(window, at);
        continue;
      }
      const span = this.damage && this.spanOf(window, 'damaged');
      headers.lastTime = scanner.time;
      if (base + at >= this.from) {
        if (!chunk || shape !== headers.shape) {
          shape = headers.shape as LineShape;
          // A file whose shape changes often must not get room for a window's lines at each change.
          chunk = this.newChunk(window, shape, chunk ? 1 : this.likelyLines(end - at, shape));
          chunks.push(chunk);
        }
        if (chunk.count === chunk.starts.length) grow(chunk, (shape as LineShape).fields);
        copyLines(this.spare, chunk.scanned, chunk.count, (shape as LineShape).fields);
        if (span && span.start >= this.from) chunk.spans.push(span);
        if (this.afterHeader && !span) chunk.afterHeader.add(chunk.count);
        this.addLine(chunk, at);
      }
      this.afterHeader = false;
      at = next;
    }
    if (chunks.length === 1) this.noteLineLength(end, chunks[0]);
    if (window.unended === undefined) this.keepDamage(window, end);
    return chunks;
  }

  /** A line has at least a byte for each field, which bounds the room that a list of thousands takes. */
  private likelyLines(bytes: number, { fields }: LineShape): number {
    return Math.ceil((1.1 * bytes) / Math.max(this.usualLength, fields.kinds.length));
  }

  private noteLineLength(bytes: number, { count }: Chunk): void {
    if (count > 100) this.usualLength = bytes / count;
  }

  /** The usual case, with nothing else to look out for. Gives where it stopped. */
  private takeGoodLines(chunk: LineChunk, { fields, midnight }: LineShape, start: number, end: number): number {
    const { scanner, headers } = this;
    const { bytes, view } = chunk;
    let at = start;
    while (at < end && bytes[at] !== HASH && !this.afterHeader) {
      if (chunk.count === chunk.starts.length) grow(chunk, fields);
      const next = scanner.scan(bytes, view, at, fields, midnight, chunk.scanned, chunk.count);
      if (next < 0 || next - at > LONGEST_LINE || headers.isForeign(scanner.time)) break;
      headers.lastTime = scanner.time;
      this.addLine(chunk, at);
      at = next;
    }
    return at;
  }

  /** Scans a line by the shape in force, or else by the alternate one, which then takes over. */
  private tryLine(bytes: Buffer, view: DataView, at: number): number {
    const { headers, scanner, spare } = this;
    for (const shape of [headers.shape, headers.alternate]) {
      if (!shape) continue;
      const { fields, midnight } = shape;
      const { texts } = fields.counts;
      if (spare.starts.length < texts) [spare.starts, spare.lengths] = [new Int32Array(texts), new Int32Array(texts)];
      const next = scanner.scan(bytes, view, at, fields, midnight, spare, 0);
      if (next < 0 || next - at > LONGEST_LINE || headers.isForeign(scanner.time)) continue;
      if (shape !== headers.shape) headers.swap();
      return next;
    }
    return -1;
  }

  private addLine(chunk: LineChunk, at: number): void {
    const { scanner } = this;
    const index = chunk.count++;
    chunk.starts[index] = at;
    chunk.lengths[index] = scanner.end - at;
    chunk.checksums[index] = scanner.checksum;
    chunk.ascii[index] = scanner.ascii ? 1 : 0;
    chunk.times[index] = scanner.time;
  }

  /** Takes what is at `at` as a joint, a header's line or damage, and gives where to go on. */
  private passOver({ bytes, end, base }: Window, at: number): number {
    const lineEnd = bytes.indexOf(LF, at) + 1;
    const next = lineEnd > 0 && lineEnd <= end ? lineEnd : end;
    // Nothing longer is a line, so there is no need to look further, and a long stretch is gone through once.
    const line = bytes.toString('latin1', at, Math.min(next, at + LONGEST_LINE));
    const [joint] = JOINT.exec(line) ?? [];
    if (joint) {
      this.afterHeader = true;
      return at + joint.length;
    }
    const isEnded = line.endsWith('\r\n');
    if (bytes[at] === HASH && isEnded && this.headers.take(line.slice(0, -2), this.damage !== undefined)) {
      this.afterHeader = true;
      return next;
    }
    // Only the last start in it can be that of a whole line.
    const rest = Math.max(at + 1, next - LONGEST_LINE);
    const starts = [...bytes.toString('latin1', rest, next).matchAll(LINE_START)];
    const resumeAt = starts.length > 0 ? rest + starts[starts.length - 1].index : next;
    this.noteDamage(base + at, base + resumeAt);
    return resumeAt;
  }

  private noteDamage(start: number, end: number): void {
    this.damage ??= { start, end, shape: this.headers.shape ?? this.file.shape, pieces: [] };
    this.damage.end = end;
    this.headers.hasDamage = true;
  }

  private keepDamage({ bytes, base }: Window, to: number): void {
    const { damage } = this;
    if (!damage || base >= damage.start + MAX_RAW_BYTES) return;
    damage.pieces.push(Buffer.from(bytes.subarray(Math.max(0, damage.start - base), Math.max(0, to))));
  }

  /** Ends the damage in hand. */
  private spanOf(window: Window, code: Span['code']): Span {
    const { start, end, shape, pieces } = this.damage as Damage;
    this.keepDamage(window, end - window.base);
    this.damage = undefined;
    const raw = hideSecretsInDamage(Buffer.concat(pieces, Math.min(end - start, MAX_RAW_BYTES)), shape.fields);
    return { code, start, end, offset: start, raw, layout: storedShape(shape) };
  }

  /** A line with no end may have all its fields and still be cut inside the last, so it is never a record. */
  lastSpan(window: Window): Span | undefined {
    const { base, end, unended = 0 } = window;
    const code = this.damage ? 'damaged' : 'incomplete';
    if (unended > 0) this.noteDamage(base + end, base + end + unended);
    return this.damage && this.spanOf(window, code);
  }

  newChunk({ bytes, base }: Window, shape: LineShape, room: number): LineChunk {
    return emptyChunk(this.file.layoutOf(shape), shape.fields, bytes, base, room);
  }
}
