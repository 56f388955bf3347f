import { constants } from 'node:fs';
import { access } from 'node:fs/promises';
import { describeError, EtlError } from '../core/errors.js';
import type { Settings } from '../settings/settings.js';
import { checkArchive, nearestExisting } from '../source/archive.js';
import { locate } from '../source/packed-path.js';

/** Fails when no source is in reach, or files are to be archived and can't be. Gives the archive's real path. */
export async function checkPaths({ sources, archive, retirement }: Settings): Promise<{ archive: string | undefined }> {
  const checks = await Promise.allSettled(
    sources.map(async ({ path }) => access((await locate(path)).onDisk, constants.R_OK)),
  );
  const failures = checks.flatMap((check) => (check.status === 'rejected' ? [check.reason] : []));
  if (sources.length > 0 && failures.length === sources.length) {
    const others = sources.length > 1 ? ' No other source is in reach either.' : '';
    throw new EtlError(`The source ${sources[0].path} can't be read: ${describeError(failures[0])}.${others}`);
  }
  if (archive === undefined) return { archive };
  if (retirement === 'archive' && sources.some(({ retire }) => retire)) return { archive: await checkArchive(archive) };
  return { archive: (await nearestExisting(archive).catch(() => undefined))?.[1] };
}
