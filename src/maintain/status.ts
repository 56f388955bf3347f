// `status`: is loading going well, and does anything wait for a person?

import { formatInstant } from '../core/clock.js';
import type { Host } from '../core/host.js';
import { counted, duration } from '../core/text.js';
import { readArrivals, silence, silentSources } from '../ledger/arrivals.js';
import { findOwner } from '../ledger/owner.js';
import { trueStatus } from '../runs/catalog/dead-runs.js';
import type { Settings } from '../settings/settings.js';
import { findInputs, type Scan } from '../source/find.js';
import type { Database } from '../store/database.js';
import { lastLoad, loadTimes, newestHit, serverActivity, waitingCounts } from '../store/queries/status.js';

/** One line of the answer. */
export interface Finding {
  check: 'last run' | 'server' | 'source' | keyof typeof WAITING;
  /** It makes the exit status 3. */
  attention: boolean;
  /** The run's number, the server or the source. */
  name?: string;
  state?: string;
  /** When the run started, or the server last brought a new hit. */
  time?: Date;
  newest_hit?: string;
  count?: number;
  message: string;
}

export const STATUS_COLUMNS: (keyof Finding)[] = [
  'check',
  'attention',
  'name',
  'state',
  'time',
  'newest_hit',
  'count',
  'message',
];

const WAITING = {
  rejections: (count: number) => `${counted(count, 'open rejection')}. See "moss-etl errors list".`,
  'set aside': (count: number) => `${counted(count, 'file')} set aside. See "moss-etl files".`,
  failed: (count: number) => `${counted(count, 'file')} that failed. See "moss-etl files".`,
  'not retired': (count: number) => `${counted(count, 'file')} that could not be retired. See "moss-etl files".`,
};

/** It comes before the database is opened, so that a slow share keeps no load waiting. */
export async function searchForStatus({ sources, alertAfter }: Settings): Promise<Scan | undefined> {
  return sources.length > 0 && alertAfter !== undefined ? findInputs(sources) : undefined;
}

/** With `found`, the search of the sources, `--alert-after` judges each source. Without it, each server. */
export async function readStatus(db: Database, settings: Settings, host: Host, found?: Scan): Promise<Finding[]> {
  const period = settings.alertAfter;
  const now = host.clock.now();
  const findings = [await lastRun(db), ...(await servers(db, found ? undefined : period, now))];
  if (found && period !== undefined) {
    const arrivals = await readArrivals(db, await findOwner(db, found), settings.sources);
    for (const { path, message } of [...found.problems, ...silentSources(found, arrivals, { period, now })]) {
      findings.push({ check: 'source', attention: true, name: path, message });
    }
  } else if (period !== undefined && !findings.some(({ check }) => check === 'server')) {
    const [earliest] = await db.rows(loadTimes());
    if (earliest && now - earliest.first_time.getTime() >= period) {
      findings.push({ check: 'server', attention: true, message: silence('Loading', undefined, period) });
    }
  }
  return [...findings, ...(await waiting(db))];
}

async function lastRun(db: Database): Promise<Finding> {
  const [run] = await db.rows(lastLoad());
  if (!run) return { check: 'last run', attention: false, message: 'Last run: none yet.' };
  const { operation_id, start_time, end_time, machine_name, row_count } = run;
  const state = trueStatus(db, run.status_name);
  const length = end_time ? `, took ${duration(end_time.getTime() - start_time.getTime())}` : '';
  return {
    check: 'last run',
    attention: false,
    name: String(operation_id),
    state,
    time: start_time,
    count: row_count,
    message:
      `Last run: ${operation_id}, ${state}. It started on ${machine_name} at ${formatInstant(start_time)}` +
      `${length} and inserted ${counted(row_count, 'row')}.`,
  };
}

async function servers(db: Database, period: number | undefined, now: number): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { server_key, server, last_day, new_hits_time } of await db.rows(serverActivity())) {
    const [newest] = last_day ? await db.rows(newestHit(server_key, last_day)) : [];
    const who = server === null ? 'Server with no name' : `Server ${server}`;
    const arrival = new_hits_time?.getTime();
    const silent = period !== undefined && now - (arrival ?? 0) >= period;
    const hit = newest?.hit_time ? `newest hit ${newest.hit_time}` : 'no rows';
    const arrived = new_hits_time && !silent ? ` New hits last came at ${formatInstant(new_hits_time)}.` : '';
    findings.push({
      check: 'server',
      attention: silent,
      name: server ?? undefined,
      time: new_hits_time ?? undefined,
      newest_hit: newest?.hit_time ?? undefined,
      message: `${who}: ${hit}.${silent ? ` ${silence('It', arrival, period)}` : arrived}`,
    });
  }
  return findings;
}

async function waiting(db: Database): Promise<Finding[]> {
  const rows = await db.rows(waitingCounts());
  return (Object.keys(WAITING) as (keyof typeof WAITING)[]).map((check) => {
    const count = rows.find(({ kind }) => kind === check)?.total ?? 0;
    return { check, attention: count > 0, count, message: count > 0 ? WAITING[check](count) : 'None.' };
  });
}

function allClear({ name, state = '' }: Finding): string {
  if (!['failed', 'completed', 'ended unexpectedly'].includes(state)) return 'Nothing waits for a person.';
  return `The last run did not succeed: see "moss-etl runs ${name}". No rejection is open, and no file is held up.`;
}

/** The findings for a person. */
export function statusLines(findings: Finding[], database: string): string[] {
  const told = findings.filter(({ check, attention }) => attention || !(check in WAITING));
  return [
    `Database: ${database}`,
    ...told.map(({ attention, message }) => (attention ? `Attention: ${message}` : message)),
    ...(findings.some(({ attention }) => attention) ? [] : [allClear(findings[0])]),
  ];
}
