import { EtlError, UsageError } from '../core/errors.js';
import { isWithin } from '../core/files.js';
import type { Host } from '../core/host.js';
import { counted, grouped } from '../core/text.js';
import { FORMATS, identify } from '../formats/formats.js';
import { compareWith } from '../ledger/compare.js';
import { MACHINE } from '../ledger/files.js';
import { Ledger } from '../ledger/ledger.js';
import { RecordStream } from '../ledger/record-stream.js';
import { forgetLog } from '../ledger/removal.js';
import type { Log } from '../model/log.js';
import { recorded } from '../runs/recorded.js';
import type { Settings } from '../settings/settings.js';
import { withOpen } from '../source/input.js';
import { ChangedError, UnreadableError } from '../source/log-file.js';
import { NamedFiles, type NamedLog } from '../source/named.js';
import type { Database } from '../store/database.js';
import { allFiles, filesOfLogs, filesRefusedFor } from '../store/queries/files.js';
import { logsWithRowsOf, rowCounts } from '../store/queries/hits.js';
import { logOrigins, logsBegunBy, selectedLogs, selectionOf } from '../store/queries/logs.js';
import { fixCount } from '../store/queries/rejections.js';
import { inGroups } from '../store/statement.js';
import { parseId } from './errors/list.js';
import { spellingsOf, unknownFile } from './files.js';

/** The `file_id`s that a person means. Each of `given` is one, or the path of a file or folder. */
export async function chooseLogs(db: Database, given: string[], run: string | undefined): Promise<number[]> {
  if (given.length > 0 === (run !== undefined)) throw new UsageError('Give either file_ids or paths, or --run ID.');
  if (run !== undefined) return logsOfRun(db, parseId(run, '--run'));
  const isId = (text: string): boolean => /^\s*[-+]?\d+\s*$/.test(text);
  const ids = given.filter(isId).map((text) => parseId(text, 'A file_id'));
  return [
    ...new Set([
      ...ids,
      ...(await logsAtPaths(
        db,
        given.filter((text) => !isId(text)),
      )),
    ]),
  ];
}

async function logsOfRun(db: Database, run: number): Promise<number[]> {
  const found = await db.rows(logsBegunBy(run));
  for (const { table } of FORMATS) found.push(...(await db.rows(logsWithRowsOf(table, run))));
  if (found.length === 0)
    throw new EtlError(`Run ${run} added to no log that is still loaded. "moss-etl runs" lists the runs.`);
  return [...new Set(found.map(({ file_id }) => file_id))].sort((a, b) => a - b);
}

/** A path stands for the log that its file last was. An earlier log of the same path is left alone. */
async function logsAtPaths(db: Database, paths: string[]): Promise<number[]> {
  if (paths.length === 0) return [];
  const [files, origins] = [await db.rows(allFiles()), await db.rows(logOrigins())];
  const ids: number[] = [];
  for (const given of paths) {
    const spellings = await spellingsOf(given);
    const isMeant = (path: string | null): boolean => path !== null && spellings.some((root) => isWithin(path, root));
    const meant = files.filter(({ path, archive_path }) => isMeant(path) || isMeant(archive_path));
    // Machines that share a server may each have a file at this path.
    const ours = meant.filter(({ machine }) => machine === MACHINE || db.dialect === 'duckdb');
    const linked = (ours.length > 0 ? ours : meant).flatMap(({ file_id }) => file_id ?? []);
    const logs = linked.length > 0 ? linked : origins.filter(({ path }) => isMeant(path)).map(({ file_id }) => file_id);
    if (logs.length === 0 && meant.length === 0) throw unknownFile(spellings[0]);
    if (logs.length === 0)
      throw new EtlError(`Nothing is loaded from ${spellings[0]}: its state is "${meant[0].state}".`);
    for (const id of logs) ids.push(id);
  }
  return ids;
}

async function findLogs(db: Database, ids: number[]): Promise<Log[]> {
  const found = new Map<number, Log>();
  for (const some of inGroups(ids))
    for (const log of await db.rows(selectedLogs(selectionOf(some)))) found.set(log.file_id, log);
  return [...new Set(ids)].map((id) => {
    const log = found.get(id);
    if (!log) throw new EtlError(`There is no log with the file_id ${id}. "moss-etl files" lists them.`);
    return log;
  });
}

/** What forgetting these logs would remove, and what could bring it back. */
export async function describeForget(db: Database, host: Host, ids: number[]): Promise<string[]> {
  const ledger = new Ledger(db, FORMATS);
  const logs = await findLogs(db, ids);
  const rows = new Map<number, number>();
  for (const { table } of FORMATS) {
    for (const some of inGroups(ids))
      for (const count of await db.rows(rowCounts(table, some))) rows.set(count.file_id, count.row_count);
  }
  const lines: string[] = [];
  const named = new NamedFiles();
  for (const log of logs) {
    const { file_id, day, rejection_count, pruned_count } = log;
    const [{ fixes }] = rejection_count > 0 ? await db.rows(fixCount(file_id)) : [{ fixes: 0 }];
    const rejections = rejection_count > 0 ? ` and ${counted(rejection_count, 'rejection')}` : '';
    lines.push(`Forgetting log ${file_id} of ${day} removes ${counted(rows.get(file_id) ?? 0, 'row')}${rejections}.`);
    lines.push(...(await whereabouts(ledger, host, log, named)).map((line) => `  ${line}`));
    if (fixes > 0) lines.push(`  The values given by hand for ${counted(fixes, 'record')} are lost.`);
    if (pruned_count > 0) lines.push(`  A load would bring back its ${counted(pruned_count, 'pruned hit')}.`);
  }
  return lines;
}

/** A path may hold another log by now, so each file is judged by its records. */
async function whereabouts(ledger: Ledger, host: Host, log: Log, named: NamedFiles): Promise<string[]> {
  const files = await ledger.db.rows(filesOfLogs([log.file_id]));
  const paths = new Set([log.path, ...files.flatMap(({ path, archive_path }) => [path, archive_path ?? path])]);
  const lines: string[] = [];
  const shareAt = async (path: string): Promise<string | undefined> => {
    const input = await named.find(path);
    const held = input && (await recordsHeld(ledger, host, log, input));
    if (held === undefined) return undefined;
    return `${held < log.record_count ? `only ${grouped(held)} of its` : 'all its'} ${counted(log.record_count, 'record')}`;
  };
  for (const path of paths) {
    const share = await shareAt(path);
    const where = files.some((file) => file.archive_path === path) ? `in the archive, as ${path}` : `at ${path}`;
    if (share) lines.push(`Its file is ${where}, with ${share}.`);
  }
  if (lines.length === 0)
    lines.push(`Its file can't be found (${[...paths].join(', ')}). Only a copy can restore the rows.`);
  for (const { path } of await ledger.db.rows(filesRefusedFor(log.file_id))) {
    const share = paths.has(path) ? undefined : await shareAt(path);
    if (share) lines.push(`A copy that was set aside is at ${path}, with ${share}.`);
  }
  const elsewhere = files.filter(({ machine }) => machine !== MACHINE);
  return [...lines, ...elsewhere.map(({ machine, path }) => `The machine ${machine} knew it as ${path}.`)];
}

/** How many of the log's records the file has; nothing when it can't be read, or is not that log. */
async function recordsHeld(ledger: Ledger, { clock }: Host, log: Log, input: NamedLog): Promise<number | undefined> {
  try {
    return await withOpen(input, async (file) => {
      const identity = await identify(file);
      if (identity.kind !== 'log') return undefined;
      if (log.record_count === 0) return 0;
      const [{ equal, fixedRows }] = await compareWith(
        new RecordStream(file, identity.layout, { clock }),
        ledger.entriesOf(log),
        [log],
      );
      return equal + fixedRows || undefined;
    });
  } catch (error) {
    if (error instanceof UnreadableError || error instanceof ChangedError) return undefined;
    throw error;
  }
}

export async function forgetLogs(db: Database, settings: Settings, host: Host, ids: number[]): Promise<string> {
  const ledger = new Ledger(db, FORMATS, { signal: host.signal });
  const logs = await findLogs(db, ids);
  return recorded('forget', db, settings, host, async (run) => {
    let total = 0;
    for (const log of logs) {
      const describe = (rows: number): string =>
        `Forgot log ${log.file_id} of ${log.day}, ${log.path}, and removed ${counted(rows, 'row')}.`;
      total += await forgetLog(ledger, log, { id: run.id, commit: (work) => run.change(work, describe) });
    }
    const outcome = `Forgot ${counted(logs.length, 'log')} and removed ${counted(total, 'row')}.`;
    return `${outcome} A load that finds the files takes them as new.`;
  });
}
