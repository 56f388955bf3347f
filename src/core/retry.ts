import type { Clock } from './clock.js';
import { TransientError } from './errors.js';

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

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;

/** Repeats `work` after each `TransientError`, with growing pauses, until the policy's wait has run out. */
export async function retry<T>(policy: RetryPolicy, work: () => Promise<T>): Promise<T> {
  const { clock, signal } = policy;
  let deadline: number | undefined;
  let lastProgress = policy.progress?.();
  let pause = FIRST_PAUSE_MS;
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof TransientError)) throw error;
      if (deadline === undefined || lastProgress !== policy.progress?.()) {
        deadline = clock.now() + policy.waitSeconds * 1000;
        lastProgress = policy.progress?.();
        pause = FIRST_PAUSE_MS;
        if (policy.waitSeconds > 0) policy.onWait?.(error);
      }
      if (clock.now() >= deadline) throw error;
      // The random part keeps two processes that failed together from trying together.
      await clock.sleep(Math.min(pause * (0.5 + Math.random() / 2), deadline - clock.now()), signal);
      if (signal?.aborted) throw error;
      pause = Math.min(pause * 2, LONGEST_PAUSE_MS);
    }
  }
}
