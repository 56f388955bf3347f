import { stat } from 'node:fs/promises';
import { EtlError } from '../core/errors.js';
import type { Host } from '../core/host.js';
import { counted, grouped } from '../core/text.js';
import { identify } from '../formats/wss/identify.js';
import { DayLedger } from '../ledger/day-ledger.js';
import { MACHINE } from '../ledger/files.js';
import { dayLock, type Log } from '../ledger/log.js';
import { Reading } from '../load/reading.js';
import { compare } from '../load/recognize.js';
import { recorded } from '../runs/recorded.js';
import type { Settings } from '../settings/settings.js';
import { ChangedError, openLogFile, UnreadableError } from '../source/log-file.js';
import type { Database } from '../store/database.js';
import { deleteKeys, query, withList } from '../store/sql.js';

async function findLogs(db: Database, ids: number[]): Promise<Log[]> {
  const logs: Log[] = [];
  for (const id of new Set(ids)) {
    const [log] = await db.rows<Log>(query('logs-in-range'), { first: id, last: id });
    if (!log) throw new EtlError(`There is no log with the file_id ${id}. "moss-etl files" lists them.`);
    logs.push(log);
  }
  return logs;
}

/** What forgetting these logs would remove, and what could bring it back. */
export async function describeForget(db: Database, host: Host, ids: number[]): Promise<string[]> {
  const logs = await findLogs(db, ids);
  const rows = new Map<number, number>();
  for (const sql of withList(query('forget-counts'), ids)) {
    for (const { file_id, row_count } of await db.rows<Log>(sql)) rows.set(file_id, row_count);
  }
  const lines: string[] = [];
  for (const log of logs) {
    const { file_id, day, rejection_count, pruned_count } = log;
    const [{ fixes }] = await db.rows<{ fixes: number }>(query('forget-fixes'), { file_id });
    const rejections = rejection_count > 0 ? ` and ${counted(rejection_count, 'rejection')}` : '';
    lines.push(`Forgetting log ${file_id} of ${day} removes ${counted(rows.get(file_id) ?? 0, 'row')}${rejections}.`);
    lines.push(...(await whereabouts(db, host, log)).map((line) => `  ${line}`));
    if (fixes > 0) lines.push(`  The values given by hand for ${counted(fixes, 'record')} are lost.`);
    if (pruned_count > 0) lines.push(`  A load would bring back its ${counted(pruned_count, 'pruned hit')}.`);
  }
  return lines;
}

/** A path may hold another log by now, so each file is judged by its records. */
async function whereabouts(db: Database, host: Host, log: Log): Promise<string[]> {
  type Known = { machine: string; path: string; archive_path: string | null };
  const files = await db.rows<Known>(query('forget-files'), { file_id: log.file_id });
  const paths = new Set([log.path, ...files.flatMap(({ path, archive_path }) => [path, archive_path ?? path])]);
  const lines: string[] = [];
  for (const path of paths) {
    const held = await recordsHeld(db, host, log, path);
    if (held === undefined) continue;
    const where = files.some((file) => file.archive_path === path) ? `in the archive, as ${path}` : `at ${path}`;
    const share = held < log.record_count ? `only ${grouped(held)} of its` : 'all its';
    lines.push(`Its file is ${where}, with ${share} ${counted(log.record_count, 'record')}.`);
  }
  if (lines.length === 0)
    lines.push(`Its file can't be found (${[...paths].join(', ')}). Only a copy can restore the rows.`);
  const elsewhere = files.filter(({ machine }) => machine !== MACHINE);
  return [...lines, ...elsewhere.map(({ machine, path }) => `The machine ${machine} knew it as ${path}.`)];
}

/** How many of the log's records the file has; nothing when there is no such file, or it is not that log. */
async function recordsHeld(db: Database, { clock }: Host, log: Log, path: string): Promise<number | undefined> {
  if (!(await stat(path).catch(() => undefined))?.isFile()) return undefined;
  try {
    const file = await openLogFile(path);
    try {
      const identity = await identify(file);
      if (identity.kind !== 'usage-log') return undefined;
      if (log.record_count === 0) return 0;
      const ledger = new DayLedger(db, log.day, [log]);
      const [match] = (await compare(new Reading(file, identity.layout, clock), ledger, () => undefined)).matches;
      return match?.equal;
    } finally {
      await file.close();
    }
  } catch (error) {
    if (error instanceof UnreadableError || error instanceof ChangedError) return undefined;
    throw error;
  }
}

/** Removes each log's rows, entries and rejections, so that the next load takes its files as new. */
export async function forgetLogs(db: Database, settings: Settings, host: Host, ids: number[]): Promise<string> {
  const logs = await findLogs(db, ids);
  return recorded('forget', db, settings, host, async (run) => {
    let total = 0;
    for (const { file_id, day, path } of logs) {
      const release = await db.lock(dayLock(day), host.signal);
      // One transaction: if the process dies, the log is either whole, or gone with a message that says so.
      total += await run
        .change(
          async (session) => {
            const removed = await session.run('DELETE FROM UsageLog WHERE file_id = @file_id', { file_id });
            for (const table of ['internal.segments', 'internal.rejections', 'internal.logs']) {
              await deleteKeys(session, table, 'file_id', [file_id]);
            }
            const reason = `its log ${file_id} was forgotten by run ${run.id}`;
            await session.run(query('forget-unlink-files'), { file_id, reason });
            await session.run(query('forget-reread-day'), { day });
            return removed;
          },
          (rows) => `Forgot log ${file_id} of ${day}, ${path}, and removed ${counted(rows, 'row')}.`,
        )
        .finally(release);
    }
    const outcome = `Forgot ${counted(logs.length, 'log')} and removed ${counted(total, 'row')}.`;
    return `${outcome} A load that finds the files takes them as new.`;
  });
}
