import { type OperationKind, Run } from '../catalog/run.js';
import { describeError } from '../core/errors.js';
import type { Host } from '../core/host.js';
import type { Database } from '../db/database.js';
import type { Settings } from '../settings/settings.js';

/** Makes a change as a run of its own, so that the catalog tells who made it and when. `work` gives its outcome. */
export async function recorded(
  kind: OperationKind,
  db: Database,
  settings: Settings,
  host: Host,
  work: (run: Run) => Promise<string>,
): Promise<string> {
  // The command prints the outcome or the error itself.
  const stderr = settings.verbose ? host.stderr : { ...host.stderr, write: () => undefined };
  const run = await Run.begin(kind, settings, { ...host, stderr });
  try {
    await run.record(db);
    const outcome = await work(run);
    await run.end('success', outcome);
    return outcome;
  } catch (error) {
    run.root.emit('OnError', describeError(error));
    await run.end('failure', `The ${kind} failed.`);
    throw error;
  }
}
