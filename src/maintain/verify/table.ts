// The table against the ledger. Logs are checked in groups, each with one pass over its rows in any order.
import type { Day } from '../../core/day.js';
import { type RetryPolicy, retry } from '../../core/retry.js';
import { checksumOfRow } from '../../formats/wss/checksum.js';
import { type Hit, TEXT_COLUMNS } from '../../formats/wss/hit.js';
import { ALTERED, Entries, PRUNED, REJECTED, type Segment, segmentFromBytes } from '../../ledger/entries.js';
import { dayLock, type Log } from '../../ledger/log.js';
import type { Database } from '../../store/database.js';
import { query } from '../../store/sql.js';
import { differs, type Finding, finding, Observations } from './findings.js';

/** A group's entries are in memory together. A log that is larger makes a group alone. */
const GROUP_RECORDS = 1_000_000;
const GROUP_LOGS = 20_000;
const MOST_STRAY_LOGS = 100;

export type StoredHit = Hit & { file_id: number; execution_id: number };

export interface LedgerCheck {
  logs: number;
  rows: number;
  pruned: number;
  findings: Finding[];
}

/** Whether a row is as a load wrote it. The checksum leaves out the date, and takes each column's type for granted. */
export function isIntact(row: StoredHit, day: Day, checksum: number): boolean {
  return (
    typeof row.id === 'string' &&
    TEXT_COLUMNS.every((column) => typeof row[column] === 'string') &&
    [row.status, row.flags, row.execution_id].every((value) => value === (Number(value) | 0)) &&
    row.bytes === Number(row.bytes) >>> 0 &&
    row.time === `${day}T${String(row.time).slice(-8)}` &&
    checksumOfRow(row, row.execution_id) === checksum
  );
}

export async function checkLedger(
  db: Database,
  policy: RetryPolicy,
  groupRecords = GROUP_RECORDS,
): Promise<LedgerCheck> {
  const total: LedgerCheck = { logs: 0, rows: 0, pruned: 0, findings: [] };
  for (const range of await retry(policy, () => groups(db, groupRecords))) {
    const checks = await retry(policy, async () => confirmed(db, await checkGroup(db, range), policy.signal));
    for (const { log, rows, findings } of checks) {
      total.logs++;
      total.rows += rows;
      total.pruned += log.pruned_count;
      total.findings.push(...findings);
    }
  }
  const others = await retry(policy, async () => [await strays(db), await rejections(db)]);
  return { ...total, findings: [total.findings, ...others].flat() };
}

type IdRange = { first: number; last: number };
type Checked = { log: Log; rows: number; findings: Finding[] };

async function groups(db: Database, mostRecords: number): Promise<IdRange[]> {
  const found: (IdRange & { records: number })[] = [];
  for (const { file_id, record_count } of await db.rows<Log>(query('verify-log-sizes'))) {
    const group = found.at(-1);
    if (group && group.records + record_count <= mostRecords && file_id - group.first < GROUP_LOGS) {
      group.last = file_id;
      group.records += record_count;
    } else {
      found.push({ first: file_id, last: file_id, records: record_count });
    }
  }
  return found.map(({ first, last }) => ({ first, last }));
}

/**
 * On a server, a load may commit between the reading of a ledger and that of its rows. So a log that seems to differ
 * is checked again with its day locked, and a sound table never holds a loader up.
 */
async function confirmed(db: Database, checks: Checked[], signal: AbortSignal | undefined): Promise<Checked[]> {
  const suspects = checks.filter(({ findings }) => findings.some(differs)).map(({ log }) => log);
  if (db.dialect === 'duckdb' || suspects.length === 0) return checks;
  const ids = new Set(suspects.map((log) => log.file_id));
  const releases: (() => Promise<void>)[] = [];
  try {
    for (const day of new Set(suspects.map((log) => log.day).sort()))
      releases.push(await db.lock(dayLock(day), signal));
    const again = await checkGroup(db, { first: suspects[0].file_id, last: suspects[suspects.length - 1].file_id });
    return [...checks.filter(({ log }) => !ids.has(log.file_id)), ...again.filter(({ log }) => ids.has(log.file_id))];
  } finally {
    for (const release of releases) await release();
  }
}

async function checkGroup(db: Database, range: IdRange): Promise<Checked[]> {
  const logs = await db.rows<Log>(query('logs-in-range'), range);
  const segments = new Map<number, [number, Segment][]>(logs.map((log) => [log.file_id, []]));
  type Stored = { file_id: number; segment_no: number; entries: Buffer };
  for (const { file_id, segment_no, entries } of await db.rows<Stored>(query('verify-segments'), range)) {
    segments.get(file_id)?.push([segment_no, segmentFromBytes(entries)]);
  }
  const checks = new Map(logs.map((log) => [log.file_id, new LogCheck(log, segments.get(log.file_id) ?? [])]));
  segments.clear();

  const { columns, pages } = await db.select(query('verify-rows'), range);
  const fields: Record<string, unknown> = Object.fromEntries(columns.map((column) => [column, null]));
  const row = fields as unknown as StoredHit;
  for await (const page of pages) {
    for (const cells of page) {
      for (let at = 0; at < columns.length; at++) fields[columns[at]] = cells[at];
      checks.get(row.file_id)?.meet(row);
    }
  }
  return [...checks.values()].map((check) => check.finish());
}

class LogCheck {
  private rows = 0;
  private readonly entries: Entries;
  private readonly met: Uint8Array;
  private readonly observations = new Observations();

  constructor(
    private readonly log: Log,
    segments: [number, Segment][],
  ) {
    this.entries = Entries.of(segments.sort((a, b) => a[0] - b[0]));
    this.met = new Uint8Array(this.entries.count);
  }

  meet(row: StoredHit): void {
    const { entries, observations } = this;
    const offset = row.file_offset;
    const at = entries.indexFrom(offset);
    this.rows++;
    if (at === entries.count || entries.offset(at) !== offset || entries.marks(at) & (REJECTED | PRUNED)) {
      observations.note('added', offset);
      return;
    }
    if (this.met[at]) observations.note('doubled', offset);
    if (!isIntact(row, this.log.day, entries.rowChecksum(at))) observations.note('edited', offset);
    this.met[at] = 1;
  }

  finish(): Checked {
    const { log, entries, observations } = this;
    let [due, pruned] = [0, 0];
    for (let at = 0; at < entries.count; at++) {
      const marks = entries.marks(at);
      if (marks & PRUNED) pruned++;
      if (marks & (REJECTED | PRUNED)) continue;
      due++;
      if (!this.met[at]) observations.note('missing', entries.offset(at));
      if (marks & ALTERED) observations.note('altered', entries.offset(at));
    }
    const findings = observations.about(log);
    if (log.record_count !== entries.count || log.row_count !== due || log.pruned_count !== pruned) {
      findings.push(finding('ledger', log, null));
    }
    return { log, rows: this.rows, findings };
  }
}

async function strays(db: Database): Promise<Finding[]> {
  const findings: Finding[] = [];
  let others = 0;
  for await (const page of (await db.select(query('verify-strays'))).pages) {
    for (const [file_id, rows] of page as [number | null, number][]) {
      const subject = { file_id, day: null, path: null };
      if (file_id === null) findings.push(finding('legacy', subject, rows));
      else if (findings.length < MOST_STRAY_LOGS) findings.push(finding('stray', subject, rows));
      else others += rows;
    }
  }
  if (others > 0) findings.push(finding('stray', { file_id: null, day: null, path: null }, others, ' more'));
  return findings;
}

async function rejections(db: Database): Promise<Finding[]> {
  type Counted = Log & { state: 'open' | 'ignored' | 'dismissed'; rejections: number };
  const rows = await db.rows<Counted>(query('verify-rejections'));
  return rows.map((row) => finding(row.state, row, row.rejections));
}
