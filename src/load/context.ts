import { inBlackout } from '../core/blackout.js';
import type { Day } from '../core/day.js';
import type { Host } from '../core/host.js';
import type { RetryPolicy } from '../core/retry.js';
import type { RepeatSuppressor } from '../runs/repeats.js';
import type { Run, RunHost } from '../runs/run.js';
import type { Settings } from '../settings/settings.js';
import type { Database } from '../store/database.js';
import type { LoadObserver } from './events.js';
import type { Progress } from './observers/progress.js';
import type { LoadPlan } from './plan.js';

export interface LoadHost extends RunHost {
  /** Called often while files are read. */
  onProgress?(progress: Progress): void;
  /** Fires some time after `signal`. The run then ends as canceled without waiting for a disk that does not answer. */
  giveUp?: AbortSignal;
  /** Kept from run to run by a service. */
  suppressor?: RepeatSuppressor;
}

/** How a load differs from a plain `moss-etl load`. */
export interface LoadRequest {
  /** From `watch`: the plan that made it start this run, and that in words. */
  watched?: { plan: LoadPlan; news: string };
  /** From `files accept`: the one source is a log of its own. `firstDay` is the day of its first hits. */
  accept?: { firstDay: Day | undefined };
}

/** What the steps of one load share. None of them changes it. */
export interface LoadContext extends Readonly<LoadRequest> {
  readonly settings: Settings;
  readonly host: LoadHost;
  readonly run: Run;
  readonly db: Database;
  readonly policy: RetryPolicy;
  /** The archive's real path. */
  readonly archive: string | undefined;
  readonly observer: LoadObserver;
}

export function inBlackoutNow({ blackout, timezone }: Settings, { clock }: Host): boolean {
  return blackout !== undefined && inBlackout(blackout, clock.now(), timezone);
}

/** A signal came or the blackout began: commit what is in hand, and open no other file. */
export function mustStop({ settings, host }: LoadContext): boolean {
  return host.signal?.aborted === true || inBlackoutNow(settings, host);
}
