import { setTimeout as delay } from 'node:timers/promises';
import type { Day } from './day.js';

/** Time is passed in, so that tests don't sleep. */
export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  /** Returns early, with no error, when the signal fires. */
  sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
}

/** Node's timers fire at once when they are given a longer delay than this. */
export const LONGEST_TIMER: number = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  async sleep(milliseconds, signal) {
    for (let left = milliseconds; left > 0 && !signal?.aborted; left -= LONGEST_TIMER) {
      await delay(Math.min(left, LONGEST_TIMER), undefined, { signal }).catch(() => undefined);
    }
  },
};

export interface WallTime {
  day: Day;
  /** Since midnight. */
  minutes: number;
}

const formats = new Map<string, Intl.DateTimeFormat>();

/** What calendars and clocks show at an instant, in a zone or on this machine. Throws for an unknown zone. */
export function wallTime(instant: number, zone: string | undefined): WallTime {
  if (zone === undefined) {
    const local = new Date(instant - new Date(instant).getTimezoneOffset() * 60_000);
    return { day: local.toISOString().slice(0, 10), minutes: local.getUTCHours() * 60 + local.getUTCMinutes() };
  }
  const two = '2-digit';
  const format =
    formats.get(zone) ??
    new Intl.DateTimeFormat('en-US', {
      timeZone: zone,
      hourCycle: 'h23',
      year: 'numeric',
      month: two,
      day: two,
      hour: two,
      minute: two,
    });
  formats.set(zone, format);
  const part = Object.fromEntries(format.formatToParts(instant).map(({ type, value }) => [type, value]));
  return { day: `${part.year}-${part.month}-${part.day}`, minutes: Number(part.hour) * 60 + Number(part.minute) };
}

/** An instant in this machine's zone, with its offset: `2008-04-29T13:05:00.000+02:00`. */
export function formatInstant(instant: Date): string {
  const offset = -instant.getTimezoneOffset();
  const local = new Date(instant.getTime() + offset * 60_000).toISOString().slice(0, -1);
  const hoursAndMinutes = new Date(Math.abs(offset) * 60_000).toISOString().slice(11, 16);
  return `${local}${offset < 0 ? '-' : '+'}${hoursAndMinutes}`;
}
