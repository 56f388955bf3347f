// One folder can have several real paths: two names for a share, a mapped drive, a bind mount.
import { stat } from 'node:fs/promises';
import { dirname } from 'node:path';

/** The same text under every name of a folder. None when it can't be read, or its disk gives folders no numbers. */
export async function folderIdentity(path: string): Promise<string | undefined> {
  const stats = await stat(path, { bigint: true }).catch(() => undefined);
  if (!stats?.ino) return undefined;
  // Two mounts of one share have different device numbers, so the time of creation is the better half.
  const hasBirthTime = stats.birthtimeNs > 0n;
  return `${stats.ino}:${hasBirthTime ? stats.birthtimeNs : stats.dev}`;
}

export async function isSameFolder(one: string, other: string): Promise<boolean> {
  const [first, second] = await Promise.all([folderIdentity(one), folderIdentity(other)]);
  return first !== undefined && first === second;
}

/** Whether `path`, or a folder above it, has this identity. */
export async function liesIn(path: string, identity: string): Promise<boolean> {
  if ((await folderIdentity(path)) === identity) return true;
  return dirname(path) !== path && liesIn(dirname(path), identity);
}
