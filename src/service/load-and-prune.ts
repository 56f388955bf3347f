// A load, and after it the prune that `--retain` asks for. That is a run of its own, and only when there is work for it.
import { type Age, dayBefore } from '../core/age.js';
import { wallTime } from '../core/clock.js';
import { describeError } from '../core/errors.js';
import type { LoadHost, LoadRequest } from '../load/context.js';
import type { LoadResult } from '../load/observers/summary.js';
import { runLoad } from '../load/run-load.js';
import { announce } from '../runs/announce.js';
import { retryPolicyOf, type Settings } from '../settings/settings.js';
import { openDatabase, openForDryRun } from '../store/open.js';

/** Throws only for settings that can't be used. */
export async function loadAndPrune(settings: Settings, host: LoadHost, request?: LoadRequest): Promise<LoadResult> {
  const result = await runLoad(settings, host, request);
  if (!settings.retain || result.error || host.signal?.aborted) return result;
  return prune(settings.retain, settings, host, result);
}

/** The load's result with the prune's added. A prune that fails undoes nothing, and makes a success `completed`. */
async function prune(age: Age, settings: Settings, host: LoadHost, result: LoadResult): Promise<LoadResult> {
  const { describePrune, hasWork, planPrune, pruneBefore, pruneOutcome } = await import('../maintain/prune.js');
  const before = dayBefore(wallTime(host.clock.now(), settings.timezone).day, age);
  const policy = retryPolicyOf(settings, host);
  let { status } = result;
  const onLogFailure = (): void => {
    status = 'completed';
  };
  try {
    const db = await (settings.dryRun
      ? openForDryRun(settings.db, policy)
      : openDatabase(settings.db, 'write', policy));
    try {
      if (settings.dryRun) {
        const plan = await planPrune(db, before);
        return { ...result, pruned: hasWork(plan) ? describePrune(plan) : [] };
      }
      const removed = await pruneBefore(db, settings, { ...host, onLogFailure }, before);
      return { ...result, status, pruned: removed > 0 ? [pruneOutcome(removed, before, host)] : [] };
    } finally {
      await db.close();
    }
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
