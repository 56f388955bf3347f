// What `watch` and `schedule` share at the command line.
import { processHost } from '../core/host.js';
import type { LoadResult } from '../load/observers/summary.js';
import type { ServiceHost } from '../service/service.js';
import type { stopSignals } from './signals.js';
import { say } from './terminal.js';

/** A service goes on loading when nobody takes its output. */
export function sayIfHeard(...lines: string[]): void {
  say(...lines).catch(() => undefined);
}

export function serviceHost(
  signals: ReturnType<typeof stopSignals>,
  summary: (result: LoadResult, milliseconds: number) => string[],
): ServiceHost {
  return { ...processHost(), ...signals, onRun: (...run) => sayIfHeard(...summary(...run)) };
}
