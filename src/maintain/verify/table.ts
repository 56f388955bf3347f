// The whole table against the ledger.
import { type RetryPolicy, retry } from '../../core/retry.js';
import type { Ledger } from '../../ledger/ledger.js';
import { type CheckedLog, checkRows, isSound } from '../../ledger/row-check.js';
import type { Database } from '../../store/database.js';
import { strayRows } from '../../store/queries/hits.js';
import { type LogSelection, logSizes } from '../../store/queries/logs.js';
import { unloadedRejections } from '../../store/queries/rejections.js';
import { type Finding, finding, findingsOf } from './findings.js';

/** Logs are checked in groups, whose entries are in memory together. A log that is larger makes a group alone. */
const GROUP_RECORDS = 1_000_000;
const GROUP_LOGS = 20_000;
const MOST_STRAY_LOGS = 100;

export interface LedgerCheck {
  logs: number;
  rows: number;
  pruned: number;
  findings: Finding[];
}

export async function checkLedger(
  ledger: Ledger,
  policy: RetryPolicy,
  groupRecords = GROUP_RECORDS,
): Promise<LedgerCheck> {
  const { db } = ledger;
  const total: LedgerCheck = { logs: 0, rows: 0, pruned: 0, findings: [] };
  for (const group of await retry(policy, () => groups(db, groupRecords))) {
    const checks = await retry(policy, async () => confirmed(ledger, await checkRows(ledger, group)));
    for (const { log, rows, observations, countsAgree } of checks) {
      total.logs++;
      total.rows += rows;
      total.pruned += log.pruned_count;
      total.findings.push(...findingsOf(observations, log), ...(countsAgree ? [] : [finding('ledger', log, null)]));
    }
  }
  const others = await retry(policy, async () => [
    await strays(ledger),
    (await db.rows(unloadedRejections())).map((row) => finding(row.state, row, row.rejections)),
  ]);
  return { ...total, findings: [total.findings, ...others].flat() };
}

async function groups(db: Database, mostRecords: number): Promise<LogSelection[]> {
  const found: (LogSelection & { records: number })[] = [];
  for (const { file_id, record_count } of await db.rows(logSizes())) {
    const group = found.at(-1);
    if (group && group.records + record_count <= mostRecords && file_id - group.first < GROUP_LOGS) {
      group.last = file_id;
      group.records += record_count;
    } else {
      found.push({ first: file_id, last: file_id, records: record_count });
    }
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

async function strays({ db, formats }: Ledger): Promise<Finding[]> {
  const findings: Finding[] = [];
  let others = 0;
  for (const { table } of formats) {
    for await (const page of (await db.select(strayRows(table))).pages) {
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
