// Notices a log that was joined into one file twice. Equal lines alone prove nothing, since each is a request of its own.
// But a server never writes a header, goes back in time and starts with the very line that followed an earlier header.
import { type Chunk, offsetOf } from '../model/chunk.js';
import type { Reason } from '../model/reasons.js';

export interface Repeat {
  /** Those of the first record that is there for the second time. The time is in seconds since 1970. */
  offset: number;
  time: number;
}

export class RepeatFinder {
  /** The first in the chunks so far. */
  repeat: Repeat | undefined;
  /** Some header is followed by a record that is older than one before it. */
  goesBack = false;
  /** For each record that follows a header: its time, by its checksum. */
  private readonly openings = new Map<number, number>();

  /** `latestBefore` is the latest time in the chunks before this one. */
  add(chunk: Chunk, latestBefore: number): void {
    const { times, checksums, afterHeader } = chunk;
    if (!times || !afterHeader) return;
    let [latest, next] = [latestBefore, 0];
    for (const index of afterHeader) {
      while (next < index) latest = Math.max(latest, times[next++]);
      const time = times[index];
      if (time < latest) {
        this.goesBack = true;
        if (this.openings.get(checksums[index]) === time) this.repeat ??= { offset: offsetOf(chunk, index), time };
      }
      this.openings.set(checksums[index], time);
    }
  }
}

export function reasonForRepeat({ time }: Repeat): Reason {
  return { code: 'repeats-itself', text: new Date(time * 1000).toISOString().slice(0, 19).replace('T', ' ') };
}
