import type { Run } from '../catalog/run.js';
import { inBlackout } from '../core/blackout.js';
import type { Host } from '../core/host.js';
import type { Database, TextLimits } from '../db/database.js';
import type { Settings } from '../settings/settings.js';
import type { Progress, Tally } from './summary.js';

export interface LoadHost extends Host {
  /** Called often while files are read. */
  onProgress?(progress: Progress): void;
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
