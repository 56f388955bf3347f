// `--retain`: the prune that follows a load. It is a run of its own, and only when there is something to remove.

import { type Age, dayBefore } from '../core/age.js';
import { wallTime } from '../core/clock.js';
import { describeError } from '../core/errors.js';
import { describePrune, hasWork, planPrune, pruneBefore, pruneOutcome } from '../maintain/prune.js';
import { announce } from '../runs/announce.js';
import type { Settings } from '../settings/settings.js';
import type { Database } from '../store/database.js';
import type { LoadHost } from './context.js';
import type { LoadResult } from './summary.js';

/** The load's result with the prune's added. A prune that fails undoes nothing, and makes a success `completed`. */
export async function retain(
  age: Age,
  db: Database,
  settings: Settings,
  host: LoadHost,
  result: LoadResult,
): Promise<LoadResult> {
  const before = dayBefore(wallTime(host.clock.now(), settings.timezone).day, age);
  try {
    if (settings.dryRun) {
      const plan = await planPrune(db, before);
      return { ...result, pruned: hasWork(plan) ? describePrune(plan) : [] };
    }
    let { status } = result;
    const onLogFailure = (): void => {
      status = 'completed';
    };
    const removed = await pruneBefore(db, settings, { ...host, onLogFailure }, before);
    return { ...result, status, pruned: removed > 0 ? [pruneOutcome(removed, before, host)] : [] };
  } catch (error) {
    if (host.signal?.aborted) return result;
    const message = `The days before ${before} can't be pruned. ${describeError(error)}`;
    if (host.suppressor?.note({ kind: 'prune', subject: '', message }) !== false) {
      await announce(settings, host, 'OnError', message);
    }
    return { ...result, status: 'completed' };
  } finally {
    for (const notice of host.suppressor?.sweep('prune') ?? []) await announce(settings, host, 'OnInformation', notice);
  }
}
