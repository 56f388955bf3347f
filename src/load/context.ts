import { inBlackout } from '../core/blackout.js';
import type { Host } from '../core/host.js';
import type { RepeatSuppressor } from '../runs/repeats.js';
import type { Run, RunHost } from '../runs/run.js';
import type { Settings } from '../settings/settings.js';
import type { Database, TextLimits } from '../store/database.js';
import type { FilePlan } from './plan.js';
import type { Progress, Tally } from './summary.js';

export interface LoadHost extends RunHost {
  /** Called often while files are read. */
  onProgress?(progress: Progress): void;
  /** Fires some time after `signal`. The run then ends as canceled without waiting for a disk that does not answer. */
  giveUp?: AbortSignal;
  /** Kept from run to run by a service. */
  suppressor?: RepeatSuppressor;
  watcher?: {
    /** What made `watch` start this run. */
    news: string;
    /** Puts off the files that it is too soon to read again or to retire. */
    amend(plans: FilePlan[]): void;
  };
}

/** What the steps of one load share. */
export interface LoadContext {
  settings: Settings;
  host: LoadHost;
  run: Run;
  db: Database;
  limits: TextLimits;
  /** The archive's real path. */
  archive: string | undefined;
  tally: Tally;
}

export function inBlackoutNow({ blackout, timezone }: Settings, { clock }: Host): boolean {
  return blackout !== undefined && inBlackout(blackout, clock.now(), timezone);
}

/** A signal came or the blackout began: commit what is in hand, and open no other file. */
export function mustStop({ settings, host }: LoadContext): boolean {
  return host.signal?.aborted === true || inBlackoutNow(settings, host);
}
