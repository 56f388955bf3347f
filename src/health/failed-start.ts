// A load that can't open its database leaves no run in it. So it leaves a note on its own machine.
import { createHash } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { DatabaseTarget } from '../store/target.js';
import { readNote, removeNote, writeNote } from './notes.js';

export interface FailedStart {
  /** When that load began, in milliseconds since 1970. */
  time: number;
  error: string;
}

type Target = Pick<DatabaseTarget, 'dialect' | 'name'>;

/** Beside a DuckDB file, a monitor finds the note under any account. */
const besideFile = ({ name }: Target): string => `${name}.failed`;

/** For SQL Server, and for a DuckDB file whose folder is away or can't be written. A service's account may have no home. */
function inProfile({ name }: Target): string[] {
  const { XDG_STATE_HOME, LOCALAPPDATA } = process.env;
  const key = createHash('sha256').update(name).digest('hex').slice(0, 16);
  try {
    return [join(XDG_STATE_HOME || LOCALAPPDATA || join(homedir(), '.local', 'state'), 'moss-etl', `${key}.failed`)];
  } catch {
    return [];
  }
}

function placesOf(target: Target): string[] {
  return [...(target.dialect === 'duckdb' ? [besideFile(target)] : []), ...inProfile(target)];
}

export async function noteFailedStart(target: Target, failure: FailedStart): Promise<void> {
  if (target.dialect === 'duckdb' && writeNote(besideFile(target), failure, target.name)) return;
  for (const path of inProfile(target)) {
    await mkdir(dirname(path), { recursive: true }).catch(() => undefined);
    writeNote(path, failure);
  }
}

export async function findFailedStart(target: Target): Promise<FailedStart | undefined> {
  const notes = await Promise.all(placesOf(target).map(readNote<FailedStart>));
  return notes.flatMap((note) => note ?? []).sort((a, b) => b.time - a.time)[0];
}

/** For a load that worked. The note of one that began later, and found the database held by this one, stays. */
export async function clearFailedStart(target: Target, startTime: number): Promise<void> {
  for (const path of placesOf(target)) {
    const note = await readNote<FailedStart>(path);
    if (note && note.time <= startTime) removeNote(path);
  }
}
