// A usage log's records hold a time and no date. Most files lie within their folder's day, but one can run over
// midnight. This finds where it does, and decides which side belongs to the folder's day.
import { addDays, type Day } from '../core/day.js';
import { type Chunk, offsetOf } from './chunk.js';

const HOUR = 3600;
/** A step back in time of more than this is midnight. */
const MIDNIGHT_STEP = 20 * HOUR;
/** Records are not strictly in order. A step forward of more than this is a late record from before that midnight. */
const LATE_RECORD_STEP = 23 * HOUR;
/** While a file grows, a first side of this many hours is taken to stay the longer one. */
const DECISIVE_HOURS = 13;

/** An hour's file may run this long past midnight. Both its sides then span one hour of the clock. */
const OVERRUN = 5 * 60;

/** From this offset on, hits are `shift` days after the log's own day. */
export interface DayShift {
  offset: number;
  shift: number;
}

/** The shifts of a file, in order of offset. The first is at offset 0. */
export type Calendar = readonly DayShift[];
export const ONE_DAY: Calendar = [{ offset: 0, shift: 0 }];

export function shiftAt(calendar: Calendar, offset: number): number {
  let [low, high] = [0, calendar.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (calendar[middle].offset <= offset) low = middle;
    else high = middle - 1;
  }
  return calendar[low].shift;
}

export function shifted(day: Day, shift: number): Day {
  return shift === 0 ? day : addDays(day, shift);
}

/** Follows the times of a file's records. A side is the records between two midnights; the first record's is side 0. */
export class MidnightFinder {
  /** How often the time has stepped back over midnight so far. */
  midnights = 0;
  /** The time of the last record so far. */
  lastTime = -1;
  private side = 0;
  private readonly steps: DayShift[] = [{ offset: 0, shift: 0 }];
  private readonly times = new Map<number, { earliest: number; latest: number }>();

  add(chunk: Chunk): void {
    const { layout } = chunk;
    if (!layout.secondsOfDay) return;
    let times = this.timesOfSide();
    for (let index = 0; index < chunk.count; index++) {
      const time = layout.secondsOfDay(chunk, index);
      const step = this.lastTime < 0 ? 0 : time - this.lastTime;
      if (step < -MIDNIGHT_STEP || step > LATE_RECORD_STEP) {
        if (step < 0) this.midnights++;
        this.side += step < 0 ? 1 : -1;
        this.steps.push({ offset: offsetOf(chunk, index), shift: this.side });
        times = this.timesOfSide();
      }
      if (time < times.earliest) times.earliest = time;
      if (time > times.latest) times.latest = time;
      this.lastTime = time;
    }
  }

  /** Each record's side. A quiet day can step from 00:10 to 23:30, so with no midnight there is only one side. */
  get sides(): Calendar {
    return this.midnights === 0 ? ONE_DAY : this.steps;
  }

  /** The calendar in which the side that spans the most hours is the folder's day. None when that can't be told. */
  decide(dayClosed: boolean): Calendar | undefined {
    if (this.midnights === 0) return ONE_DAY;
    const [longest, second] = [...this.times]
      .map(([side, { earliest, latest }]) => ({
        side,
        seconds: latest - earliest,
        hours: Math.floor(latest / HOUR) - Math.floor(earliest / HOUR) + 1,
      }))
      .sort((a, b) => b.hours - a.hours || b.seconds - a.seconds);
    const isOverrun = longest.seconds >= HOUR / 2 && second.seconds <= OVERRUN;
    if (longest.hours === second.hours && !isOverrun) return undefined;
    const mayBeOvertaken = !dayClosed && this.times.has(longest.side + 1) && longest.hours < DECISIVE_HOURS;
    return mayBeOvertaken ? undefined : this.withSideAsDay(longest.side);
  }

  /** None when that would put hits more than a day from the folder's. */
  withSideAsDay(side: number): Calendar | undefined {
    const calendar = this.sides.map(({ offset, shift }) => ({ offset, shift: shift - side }));
    return calendar.every(({ shift }) => Math.abs(shift) <= 1) ? calendar : undefined;
  }

  private timesOfSide(): { earliest: number; latest: number } {
    const times = this.times.get(this.side) ?? { earliest: 24 * HOUR, latest: 0 };
    this.times.set(this.side, times);
    return times;
  }
}

/**
 * The calendar of a file that is only a part of its log. `stored` has the shifts that the log already gives to some of
 * the file's records, and each other record is dated from the nearest of those.
 */
export function followStored(sides: Calendar, stored: readonly DayShift[]): Calendar {
  const anchors = stored.map(({ offset, shift }, at) => ({
    offset: at === 0 ? 0 : offset,
    shift: shift - shiftAt(sides, offset),
  }));
  const offsets = [...new Set([...sides, ...anchors].map(({ offset }) => offset))].sort((a, b) => a - b);
  return offsets.map((offset) => ({ offset, shift: Math.sign(shiftAt(anchors, offset) + shiftAt(sides, offset)) }));
}
