// Requests that follow each other closely would keep a load from a DuckDB file for good, since it only tries now and then.
import type { Clock } from '../../core/clock.js';
import { LONGEST_TURN_MS } from '../../core/retry.js';

/** A load waits for a minute by default, and so gets two turns. */
const MOST_HELD_MS = 20_000;

/** Gives a function that runs work on the file, and first leaves the file free when that is due. Calls must not overlap. */
export function takingTurns(clock: Clock): <T>(work: () => Promise<T>) => Promise<T> {
  let heldMs = 0;
  let freeSince = clock.now();
  return async (work) => {
    const freeMs = clock.now() - freeSince;
    if (freeMs < LONGEST_TURN_MS && heldMs >= MOST_HELD_MS) await clock.sleep(LONGEST_TURN_MS - freeMs);
    if (freeMs >= LONGEST_TURN_MS || heldMs >= MOST_HELD_MS) heldMs = 0;
    const start = clock.now();
    try {
      return await work();
    } finally {
      freeSince = clock.now();
      heldMs += freeSince - start;
    }
  };
}
