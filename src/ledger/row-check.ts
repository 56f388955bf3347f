// Proves a table's rows against the ledger's checksums. `verify` does so for all logs, and `--delete` for a file's.
import { DAY_MS } from '../core/day.js';
import type { Log } from '../model/log.js';
import type { LogFormat } from '../model/log-format.js';
import { shifted } from '../model/midnight.js';
import { JOINED, type JoinedRow, type StoredRow } from '../model/table.js';
import { joinedRows, selectedRows } from '../store/queries/hits.js';
import { type LogSelection, selectedLogs, selectedSegments } from '../store/queries/logs.js';
import { ALTERED, Entries, hasRow, PRUNED, type Segment, segmentFromBytes, shiftOf } from './entries.js';
import type { Ledger } from './ledger.js';

const MOST_OFFSETS = 10;

/** Counts what is found in one log or file, and remembers the first few places of each kind. */
export class Observations<Kind extends string> {
  readonly kinds = new Map<Kind, { count: number; offsets: number[]; columns: Set<string> }>();

  note(kind: Kind, offset: number, columns: string[] = []): void {
    const seen = this.kinds.get(kind) ?? { count: 0, offsets: [], columns: new Set() };
    this.kinds.set(kind, seen);
    // A row that was edited may have no offset.
    if (seen.count++ < MOST_OFFSETS && Number.isFinite(offset)) seen.offsets.push(offset);
    for (const column of columns) seen.columns.add(column);
  }
}

export interface CheckedLog {
  log: Log;
  /** How many rows the table has for it. */
  rows: number;
  /** All but `altered` are differences. An altered row was fixed or cut on purpose, and is as it was written then. */
  observations: Observations<'missing' | 'edited' | 'doubled' | 'added' | 'altered'>;
  /** The log's counts agree with its own entries. */
  countsAgree: boolean;
}

export function isSound({ observations, countsAgree }: CheckedLog): boolean {
  return countsAgree && [...observations.kinds.keys()].every((kind) => kind === 'altered');
}

/** It makes one pass over the rows, in any order. The entries of all the selected logs are in memory together. */
export async function checkRows(ledger: Ledger, selection: LogSelection): Promise<CheckedLog[]> {
  const { db } = ledger;
  const logs = await db.rows(selectedLogs(selection));
  const segments = new Map<number, [number, Segment][]>(logs.map((log) => [log.file_id, []]));
  for (const { file_id, segment_no, entries } of await db.rows(selectedSegments(selection))) {
    segments.get(file_id)?.push([segment_no, segmentFromBytes(entries)]);
  }
  const checks = new Map(
    logs.map((log) => [log.file_id, new LogCheck(log, ledger.formatOf(log), segments.get(log.file_id) ?? [])]),
  );
  segments.clear();

  for (const { table, joined } of new Set(logs.map((log) => ledger.formatOf(log)))) {
    if (joined && db.visitJoined) {
      await db.visitJoined(joinedRows(table, joined, selection), (row) =>
        checks.get(row.numbers[JOINED.fileId] | 0)?.meetJoined(row, joined),
      );
      continue;
    }
    const { columns, pages } = await db.select(selectedRows(table, selection));
    // One object serves for every row.
    const fields: Record<string, unknown> = Object.fromEntries(columns.map((column) => [column, null]));
    const row = fields as StoredRow;
    for await (const page of pages) {
      for (const cells of page) {
        for (let at = 0; at < columns.length; at++) fields[columns[at]] = cells[at];
        checks.get(row.file_id)?.meet(row);
      }
    }
  }
  return [...checks.values()].map((check) => check.finish());
}

class LogCheck {
  private rows = 0;
  /** Rows mostly come in the order of their entries. */
  private likelyNext = 0;
  private readonly daysSince1970: number;
  private readonly entries: Entries;
  private readonly met: Uint8Array;
  private readonly observations: CheckedLog['observations'] = new Observations();

  constructor(
    private readonly log: Log,
    private readonly format: LogFormat,
    segments: [number, Segment][],
  ) {
    this.entries = Entries.of(segments.sort((a, b) => a[0] - b[0]));
    this.daysSince1970 = Date.parse(log.day) / DAY_MS;
    this.met = new Uint8Array(this.entries.count);
  }

  meet(row: StoredRow): void {
    const { entries } = this;
    const at = this.entryOfRow(row.file_offset);
    if (at < 0) return;
    const day = shifted(this.log.day, shiftOf(entries.marks(at)));
    if (!this.format.isIntact(row, day, entries.rowChecksum(at))) this.observations.note('edited', row.file_offset);
  }

  meetJoined(row: JoinedRow, proof: NonNullable<LogFormat['joined']>): void {
    const { entries } = this;
    const at = this.entryOfRow(row.numbers[JOINED.offset]);
    if (at < 0) return;
    const day = Math.floor((row.numbers[JOINED.seconds] * 1000) / DAY_MS);
    if (day !== this.daysSince1970 + shiftOf(entries.marks(at)) || !proof.isIntact(row, entries.rowChecksum(at))) {
      this.observations.note('edited', entries.offset(at));
    }
  }

  /** Counts a row, and gives its entry. That is -1 when the log should have no row there. */
  private entryOfRow(offset: number): number {
    const { entries, observations, likelyNext } = this;
    const at =
      likelyNext < entries.count && entries.offset(likelyNext) === offset ? likelyNext : entries.indexAt(offset);
    this.rows++;
    if (at < 0 || !hasRow(entries.marks(at))) {
      observations.note('added', offset);
      return -1;
    }
    if (this.met[at]) observations.note('doubled', offset);
    this.met[at] = 1;
    this.likelyNext = at + 1;
    return at;
  }

  finish(): CheckedLog {
    const { log, entries, observations, rows } = this;
    let [due, pruned] = [0, 0];
    for (let at = 0; at < entries.count; at++) {
      const marks = entries.marks(at);
      if (marks & PRUNED) pruned++;
      if (!hasRow(marks)) continue;
      due++;
      if (!this.met[at]) observations.note('missing', entries.offset(at));
      if (marks & ALTERED) observations.note('altered', entries.offset(at));
    }
    const countsAgree = log.record_count === entries.count && log.row_count === due && log.pruned_count === pruned;
    return { log, rows, observations, countsAgree };
  }
}
