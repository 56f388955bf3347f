import type { Clock } from './clock.js';
import { ServerBusyError, TransientError } from './errors.js';

export interface RetryPolicy {
  /** How long to go on trying, from the first failure. */
  waitSeconds: number;
  clock: Clock;
  signal?: AbortSignal;
  /** Called at the first failure of a series. */
  onWait?(error: TransientError): void;
  /** A number that rises when the work makes progress. Each rise starts the wait again. */
  progress?(): number;
}

const USUAL_PAUSES = { first: 50, longest: 2000 };
/** Longer than the longest pause of a process that waits for the database, so that one is sure to find it free. */
export const LONGEST_TURN_MS = 2500;
/** What Microsoft advises for Azure SQL, in milliseconds like the others. */
const BUSY_SERVER_PAUSES = { first: 5000, longest: 60_000 };

/** Repeats `work` after each `TransientError`, with growing pauses, until the policy's wait has run out. */
export async function retry<T>(policy: RetryPolicy, work: () => Promise<T>): Promise<T> {
  const { clock, signal } = policy;
  let deadline: number | undefined;
  let lastProgress = policy.progress?.();
  let pause = 0;
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof TransientError)) throw error;
      if (deadline === undefined || lastProgress !== policy.progress?.()) {
        deadline = clock.now() + policy.waitSeconds * 1000;
        lastProgress = policy.progress?.();
        pause = 0;
        if (policy.waitSeconds > 0) policy.onWait?.(error);
      }
      if (clock.now() >= deadline) throw error;
      const isBusy = error instanceof ServerBusyError;
      const { first, longest } = isBusy ? BUSY_SERVER_PAUSES : USUAL_PAUSES;
      pause = Math.min(Math.max(pause * 2, first), longest);
      // The random part keeps two processes that failed together from trying together.
      const randomized = Math.max(pause * (0.5 + Math.random() / 2), isBusy ? first : 0);
      await clock.sleep(Math.min(randomized, deadline - clock.now()), signal);
      if (signal?.aborted) throw error;
    }
  }
}
