// The hot path: one pass over a line finds its fields, checks them and takes its checksum.

import { dayStart, readDays } from '../../core/day.js';
import { mix } from '../../model/mix.js';
import { NO_VALUE } from '../../model/table.js';
import { COLON, CR, DASH, LF, SPACE, ZERO } from './bytes.js';
import { finish, numberTerm, seedOfColumn, wordsTerm } from './checksum.js';
import { BIG_INTEGER, DATE, END, type FieldList, INTEGER, placeOfColumn, SECRET, TEXT, TIME } from './field-list.js';
import type { ScannedFields } from './line-chunk.js';

const TIME_SEED = seedOfColumn(placeOfColumn('time'));
/** What each kind of number always has room for. */
const INTEGER_DIGITS = 9;
const BIG_INTEGER_DIGITS = 15;

/** The scanner reads words, so this many bytes must follow the last line's end. */
export const SCAN_MARGIN = 12;

/** The whole number between these positions, or NaN. */
export function numberAt(bytes: Buffer, from: number, to: number, kind: number): number {
  const negative = bytes[from] === DASH;
  const first = negative ? from + 1 : from;
  if (to === first || to - first > (kind === INTEGER ? INTEGER_DIGITS : BIG_INTEGER_DIGITS)) return Number.NaN;
  let value = 0;
  for (let at = first; at < to; at++) {
    const digit = bytes[at] - ZERO;
    if (digit < 0 || digit > 9) return Number.NaN;
    value = value * 10 + digit;
  }
  return negative ? 0 - value : value;
}

/** `YYYY-MM-DD` as seconds since 1970, or NaN. */
export function secondsOfDate(text: string): number {
  return readDays(text)?.[0] === text ? dayStart(text) / 1000 : Number.NaN;
}

/** The seconds since midnight of the `HH:MM:SS` at this position, or NaN. */
export function secondsOfTime(bytes: Buffer, at: number): number {
  if (bytes[at + 2] !== COLON || bytes[at + 5] !== COLON) return Number.NaN;
  return twoDigits(bytes, at, 24) * 3600 + twoDigits(bytes, at + 3, 60) * 60 + twoDigits(bytes, at + 6, 60);
}

function twoDigits(bytes: Buffer, at: number, limit: number): number {
  const tens = bytes[at] - ZERO;
  const ones = bytes[at + 1] - ZERO;
  return tens >= 0 && ones >= 0 && ones <= 9 && tens * 10 + ones < limit ? tens * 10 + ones : Number.NaN;
}

/** The lowest bit that this sets is the top bit of the word's first space or control character. */
function stopsIn(word: number): number {
  return (word - 0x21212121) & ~word & 0x80808080;
}

export class LineScanner {
  /** These describe the line last scanned. Its time is in seconds since 1970. */
  checksum = 0;
  ascii = true;
  time = Number.NaN;
  /** Where its last field ends. */
  end = 0;
  /** The term of `time` in the checksum. */
  private timeTerm = 0;
  /** The last date that was read, as three words of its text and as its midnight. Most lines repeat it. */
  private readonly dateWords = new Int32Array(3);
  private dateSeconds = Number.NaN;
  /** The same for the time, whose eight bytes are compared as one number. */
  private timeText = Number.NaN;
  private timeSeconds = Number.NaN;

  /**
   * Scans the line at `start`, and gives where the next one starts, or -1 when it is no line of these fields. Its
   * fields become those of line `index` of `into`. `midnight` dates a line that has no date.
   */
  scan(
    bytes: Buffer,
    view: DataView,
    start: number,
    { steps, seeds }: FieldList,
    midnight: number,
    into: ScannedFields,
    index: number,
  ): number {
    const { room, starts, lengths, numbers } = into;
    // `| 0` and `Math.imul` spare V8 a check for overflow at each step.
    let textSlot = index | 0;
    let numberSlot = index | 0;
    let at = start | 0;
    let sum = 0;
    let highBits = 0;
    let day = midnight;
    let seconds = 0;
    let field = 0;
    let kind = steps[0];
    // Each kind of field has its own test for what comes next, and texts and numbers their own loops. The processor then
    // predicts far more of the branches than in one loop over all fields. A field that no space follows ends the line.
    fields: while (kind !== END) {
      if (kind === DATE) {
        day = bytes[at + 10] <= SPACE ? this.dateAt(bytes, view, at) : Number.NaN;
        if (Number.isNaN(day)) return -1;
        at = (at + 10) | 0;
        if (view.getUint8(at) !== SPACE) break;
        at = (at + 1) | 0;
        kind = steps[++field];
      }
      if (kind === TIME) {
        seconds = this.timeAt(bytes, view, at);
        if (Number.isNaN(seconds)) return -1;
        at = (at + 8) | 0;
        if (view.getUint8(at) !== SPACE) break;
        at = (at + 1) | 0;
        kind = steps[++field];
      }
      for (; kind === TEXT || kind === SECRET; kind = steps[++field]) {
        const from = at;
        let hash = seeds[field];
        let word = view.getInt32(at, true);
        let stops = stopsIn(word);
        while (stops === 0) {
          highBits |= word;
          hash = mix(hash, word);
          at = (at + 4) | 0;
          word = view.getInt32(at, true);
          stops = stopsIn(word);
        }
        const restBits = (31 - Math.clz32(stops & -stops)) & 24;
        const rest = word & ((1 << restBits) - 1);
        highBits |= rest;
        at = (at + (restBits >> 3)) | 0;
        if (kind === TEXT) {
          const length = (at - from) | 0;
          starts[textSlot] = from;
          if (rest === DASH && length === 1) lengths[textSlot] = NO_VALUE;
          else {
            lengths[textSlot] = length;
            sum = (sum + finish(mix(hash, rest))) | 0;
          }
          textSlot = (textSlot + room) | 0;
        }
        if (view.getUint8(at) !== SPACE) break fields;
        at = (at + 1) | 0;
      }
      for (; kind === INTEGER || kind === BIG_INTEGER; kind = steps[++field]) {
        const from = at;
        let small = 0;
        let byte = view.getUint8(at);
        for (; byte >= ZERO && byte <= ZERO + 9; byte = view.getUint8(at)) {
          small = (Math.imul(small, 10) + byte - ZERO) | 0;
          at = (at + 1) | 0;
        }
        if (byte <= SPACE && at > from && at - from <= INTEGER_DIGITS) {
          sum = (sum + wordsTerm(seeds[field], small, 0)) | 0;
          numbers[numberSlot] = small;
        } else {
          while (byte > SPACE) byte = view.getUint8(++at);
          const value = numberAt(bytes, from, at, kind);
          if (!Number.isNaN(value)) sum = (sum + numberTerm(seeds[field], value)) | 0;
          else if (at - from !== 1 || bytes[from] !== DASH) return -1;
          numbers[numberSlot] = value;
        }
        numberSlot = (numberSlot + room) | 0;
        if (byte !== SPACE) break fields;
        at = (at + 1) | 0;
      }
    }
    if (kind === END) at--;
    const lacksFields = kind !== END && steps[field + 1] !== END;
    const lastIsEmpty = bytes[at - 1] === SPACE;
    if (lacksFields || lastIsEmpty) return -1;
    this.end = at;
    while (bytes[at] === SPACE) at++;
    const time = day + seconds;
    if (bytes[at] !== CR || bytes[at + 1] !== LF || Number.isNaN(time)) return -1;
    if (time !== this.time) this.timeTerm = numberTerm(TIME_SEED, time);
    this.time = time;
    this.checksum = (sum + this.timeTerm) | 0;
    this.ascii = (highBits & 0x80808080) === 0;
    return at + 2;
  }

  private timeAt(bytes: Buffer, view: DataView, at: number): number {
    const text = view.getFloat64(at, true);
    if (text !== this.timeText) {
      this.timeText = text;
      this.timeSeconds = secondsOfTime(bytes, at);
    }
    return this.timeSeconds;
  }

  private dateAt(bytes: Buffer, view: DataView, at: number): number {
    const { dateWords } = this;
    const first = view.getInt32(at, true);
    const second = view.getInt32(at + 4, true);
    const third = view.getInt16(at + 8, true);
    if (first !== dateWords[0] || second !== dateWords[1] || third !== dateWords[2]) {
      dateWords.set([first, second, third]);
      this.dateSeconds = secondsOfDate(bytes.toString('latin1', at, at + 10));
    }
    return this.dateSeconds;
  }
}
