import { dirname } from 'node:path';
import { describeError, EtlError } from '../core/errors.js';
import { checkWritable } from '../core/files.js';
import type { Host } from '../core/host.js';
import type { RetryPolicy } from '../core/retry.js';
import type { Settings } from '../settings/settings.js';
import { nearestExisting } from '../source/archive.js';
import type { Database, OpenMode } from '../store/database.js';
import { connect, NoDatabaseError } from '../store/open.js';
import type { DatabaseTarget } from '../store/target.js';

const LAST_WAIT_SECONDS = 5;

/**
 * For a run's last writes. The wait is short, because the run may just have used up `--wait`. It ignores the stop signal,
 * which would otherwise leave the run marked as running.
 */
export function closingRetryPolicy({ wait }: Settings, { clock }: Host): RetryPolicy {
  return { waitSeconds: Math.min(wait, LAST_WAIT_SECONDS), clock };
}

export function connectIfThere(
  target: DatabaseTarget,
  mode: OpenMode,
  policy: RetryPolicy,
): Promise<Database | undefined> {
  return connect(target, mode, policy).catch((error: unknown) => {
    if (error instanceof NoDatabaseError) return undefined;
    throw error;
  });
}

export async function checkCreatable(path: string): Promise<void> {
  try {
    const [existing, folder] = await nearestExisting(dirname(path));
    await checkWritable(existing, existing === folder ? 'file' : 'folder');
  } catch (error) {
    throw new EtlError(`The database ${path} can't be created: ${describeError(error)}.`);
  }
}
