import { type Clock, systemClock } from './clock.js';

/** What a run takes from the process around it. */
export interface Host {
  clock: Clock;
  /** Asks the run to stop after its current batch. */
  signal?: AbortSignal;
  stderr: {
    /** Whether standard error is a terminal. */
    terminal: boolean;
    write(text: string): void;
  };
}

export function processHost(signal?: AbortSignal): Host {
  const write = (text: string): void => void process.stderr.write(text);
  return { clock: systemClock, signal, stderr: { terminal: process.stderr.isTTY === true, write } };
}
