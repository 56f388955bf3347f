import { wallTime } from './clock.js';

/** A daily window, in minutes since midnight. `from` is inside it and `to` is not; it may cross midnight. */
export interface Blackout {
  from: number;
  to: number;
}

export function parseBlackout(text: string): Blackout | undefined {
  const match = /^(\d\d?)[:.]([0-5]\d)\s*[-–]\s*(\d\d?)[:.]([0-5]\d)$/.exec(text.trim());
  if (!match) return undefined;
  const from = Number(match[1]) * 60 + Number(match[2]);
  const to = Number(match[3]) * 60 + Number(match[4]);
  return from < 1440 && to <= 1440 && from !== to % 1440 ? { from, to } : undefined;
}

export function inBlackout({ from, to }: Blackout, instant: number, zone: string | undefined): boolean {
  const { minutes } = wallTime(instant, zone);
  return from < to ? minutes >= from && minutes < to : minutes >= from || minutes < to;
}
