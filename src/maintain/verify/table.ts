// The whole table against the ledger.
import type { Day } from '../../core/day.js';
import { type RetryPolicy, retry } from '../../core/retry.js';
import type { Ledger } from '../../ledger/ledger.js';
import { type CheckedLog, checkRows, isSound } from '../../ledger/row-check.js';
import type { Log } from '../../model/log.js';
import { strayRows } from '../../store/queries/hits.js';
import { type LogSelection, logSizes } from '../../store/queries/logs.js';
import { unloadedRejections } from '../../store/queries/rejections.js';
import { type Finding, finding, findingsOf } from './findings.js';

/** Logs are checked in groups, whose entries are in memory together. A log that is larger makes a group alone. */
const GROUP_RECORDS = 1_000_000;
const GROUP_LOGS = 20_000;
const LISTED_LOGS = 1000;
const MOST_STRAY_LOGS = 100;

export interface LedgerCheck {
  logs: number;
  rows: number;
  pruned: number;
  findings: Finding[];
}

export interface TableOptions {
  from?: Day;
  to?: Day;
  /** Called after each group of logs. */
  onGroup?(done: Work, total: Work): void;
  groupRecords?: number;
}

type Work = { logs: number; records: number };
type Group = LogSelection & Work;

export async function checkLedger(
  ledger: Ledger,
  policy: RetryPolicy,
  options: TableOptions = {},
): Promise<LedgerCheck> {
  const { db } = ledger;
  const total: LedgerCheck = { logs: 0, rows: 0, pruned: 0, findings: [] };
  const sizes = await retry(policy, () => db.rows(logSizes(options.from, options.to)));
  const all = { logs: sizes.length, records: sizes.reduce((sum, log) => sum + log.record_count, 0) };
  let records = 0;
  options.onGroup?.({ logs: 0, records }, all);
  for (const group of groupsOf(sizes, options)) {
    const checks = await retry(policy, async () => confirmed(ledger, await checkRows(ledger, group)));
    for (const { log, rows, observations, countsAgree } of checks) {
      total.logs++;
      total.rows += rows;
      total.pruned += log.pruned_count;
      total.findings.push(...findingsOf(observations, log), ...(countsAgree ? [] : [finding('ledger', log, null)]));
    }
    records += group.records;
    options.onGroup?.({ logs: total.logs, records }, all);
  }
  const checked = new Set(sizes.map(({ file_id }) => file_id));
  const others = await retry(policy, async () => [
    await strays(ledger, options),
    (await db.rows(unloadedRejections()))
      .filter(({ file_id }) => checked.has(file_id))
      .map((row) => finding(row.state, row, row.rejections)),
  ]);
  return { ...total, findings: [total.findings, ...others].flat() };
}

/** The logs of some days may lie among others, so their groups list each id. */
function groupsOf(
  sizes: Pick<Log, 'file_id' | 'record_count'>[],
  { from, to, groupRecords = GROUP_RECORDS }: TableOptions,
): Group[] {
  const listed = (from ?? to) !== undefined;
  const found: Group[] = [];
  for (const { file_id, record_count } of sizes) {
    let group = found.at(-1);
    if (!group || group.records + record_count > groupRecords || group.logs >= (listed ? LISTED_LOGS : GROUP_LOGS)) {
      group = { first: file_id, last: file_id, ids: listed ? [] : undefined, logs: 0, records: 0 };
      found.push(group);
    }
    group.last = file_id;
    group.ids?.push(file_id);
    group.logs++;
    group.records += record_count;
  }
  return found;
}

/**
 * On a server, a load may commit between the reading of a ledger and that of its rows. So a log that seems to differ
 * is checked again with its day locked, and a sound table never holds a loader up.
 */
async function confirmed(ledger: Ledger, checks: CheckedLog[]): Promise<CheckedLog[]> {
  const suspects = checks.filter((check) => !isSound(check)).map(({ log }) => log);
  if (ledger.db.dialect === 'duckdb' || suspects.length === 0) return checks;
  const ids = new Set(suspects.map((log) => log.file_id));
  const range = { first: suspects[0].file_id, last: suspects[suspects.length - 1].file_id };
  const days = suspects.map((log) => log.day);
  const again = await ledger.withDays(days, () => checkRows(ledger, range));
  return [...checks.filter(({ log }) => !ids.has(log.file_id)), ...again.filter(({ log }) => ids.has(log.file_id))];
}

async function strays({ db, formats }: Ledger, { from, to }: TableOptions): Promise<Finding[]> {
  const findings: Finding[] = [];
  let others = 0;
  for (const { table } of formats) {
    for await (const page of (await db.select(strayRows(table, from, to))).pages) {
      for (const [file_id, rows] of page as [number | null, number][]) {
        const subject = { file_id, day: null, path: null };
        if (file_id === null) findings.push(finding('legacy', subject, rows));
        else if (findings.length < MOST_STRAY_LOGS) findings.push(finding('stray', subject, rows));
        else others += rows;
      }
    }
  }
  if (others > 0) findings.push(finding('stray', { file_id: null, day: null, path: null }, others, ' more'));
  return findings;
}
