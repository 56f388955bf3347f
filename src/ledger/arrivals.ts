// `--alert-after`: which sources have gone quiet.
import { formatInstant } from '../core/clock.js';
import { isWithin } from '../core/files.js';
import { duration } from '../core/text.js';
import type { Problem, Scan } from '../source/find.js';
import type { Source } from '../source/input.js';
import type { Session } from '../store/database.js';
import { newHitTimes } from '../store/queries/files.js';
import { firstSearches } from '../store/queries/status.js';
import { MACHINE } from './files.js';

/** What the database knows of when hits arrived. Times are milliseconds since 1970. */
export interface Arrivals {
  /** When each of this machine's files last brought a new hit, retired ones too. */
  byPath: Map<string, number>;
  /** When a run first searched each source that may never have brought one. */
  firstSearch: Map<Source, number>;
}

export async function readArrivals(
  db: Session,
  owner: string,
  sources: Source[],
  times = newHitTimes(owner),
): Promise<Arrivals> {
  const files = await db.rows(times);
  const isOurs = (machine: string): boolean => owner === '' || [owner, MACHINE].includes(machine.toLowerCase());
  const firstSearch = new Map<Source, number>();
  for (const source of sources.filter(({ path: root }) => !files.some(({ path }) => isWithin(path, root)))) {
    const first = (await db.rows(firstSearches(source.path))).find(({ machine_name }) => isOurs(machine_name));
    if (first) firstSearch.set(source, first.start_time.getTime());
  }
  return { byPath: new Map(files.map((file) => [file.path, file.new_hits_time.getTime()])), firstSearch };
}

/**
 * The sources that have brought no new hit for `period`. One that never has is timed from the first run that searched
 * it, or from `lookingSince` if that is earlier. One that is out of reach is left to that error.
 */
export function silentSources(
  found: Scan,
  { byPath, firstSearch }: Arrivals,
  { period, now, lookingSince = now }: { period: number; now: number; lookingSince?: number },
): Problem[] {
  // A link can lead out of its source's folder, and a source inside another has its files to itself.
  const present = new Map(found.inputs.map(({ key, source }) => [key, source]));
  const roots = [...found.reached].sort((a, b) => b[1].length - a[1].length);
  const latest = new Map<string | undefined, number>();
  for (const [path, time] of byPath) {
    const source = present.get(path);
    const root = source ? found.reached.get(source) : roots.find(([, real]) => isWithin(path, real))?.[1];
    latest.set(root, Math.max(latest.get(root) ?? 0, time));
  }
  return roots.flatMap(([source, real]) => {
    const last = latest.get(real);
    const since = last ?? Math.min(firstSearch.get(source) ?? lookingSince, lookingSince);
    if (now - since < period) return [];
    const message = silence(`The source ${source.path}`, last, period);
    return { path: source.path, message };
  });
}

export function silence(who: string, lastHit: number | undefined, period: number): string {
  const last = lastHit === undefined ? 'none at all' : `the last at ${formatInstant(new Date(lastHit))}`;
  const length = duration(period).replace(/\.0(?= s$)| 0 (s|min)$/, '');
  return `${who} has brought no new hit for ${length}: ${last}. Check that its usage logging is on.`;
}
