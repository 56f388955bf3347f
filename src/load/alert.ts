import { retry } from '../core/retry.js';
import { readArrivals, silentSources } from '../ledger/arrivals.js';
import type { LoadContext } from './context.js';
import type { LoadPlan } from './plan.js';

/** `--alert-after`: tells which sources have brought no new hit for that long. */
export async function checkSilence(context: LoadContext, plan: LoadPlan): Promise<void> {
  const { settings, host, db, policy, observer } = context;
  const period = settings.alertAfter;
  // A dry run's new hits are not in the ledger, and `watch` makes this check between its runs.
  if (period === undefined || settings.dryRun || context.watched || context.accept) return;
  const arrivals = await retry(policy, () => readArrivals(db, plan.snapshot.owner, settings.sources));
  const silent = silentSources(plan.scan, arrivals, { period, now: host.clock.now() });
  observer.on({ type: 'sources-checked', plan, silent });
}
