import type { Day } from '../core/day.js';
import { counted } from '../core/text.js';
import { LedgerChanges } from '../ledger/changes.js';
import { DayLedger } from '../ledger/day-ledger.js';
import { Entries, PRUNED, REJECTED, SEGMENT_BYTES, segmentOf } from '../ledger/entries.js';
import { dayLock, type Log } from '../ledger/log.js';
import type { Run } from '../runs/run.js';
import type { Database } from '../store/database.js';
import { query, withList } from '../store/sql.js';

/** Removes one day's rows in batches of whole segments, and yields how many rows each batch removed. */
export async function* pruneDay(
  db: Database,
  day: Day,
  run: Run,
  signal: AbortSignal | undefined,
): AsyncGenerator<number> {
  const release = await db.lock(dayLock(day), signal);
  try {
    const ledger = await DayLedger.read(db, day);
    const logs = ledger.logs.filter((log) => log.row_count > 0);
    const last = logs.reduce((most, log) => Math.max(most, segmentOf(log.last_offset)), -1);
    let batch = new PruneBatch(ledger);
    for (let number = 0; number <= last; number++) {
      await ledger.load(number * SEGMENT_BYTES, number * SEGMENT_BYTES);
      for (const log of logs) {
        batch.add(log, number);
        if (batch.rows < db.batchRows) continue;
        yield await batch.commit(run, day);
        if (signal?.aborted) return;
        batch = new PruneBatch(ledger);
      }
    }
    if (batch.rows > 0) yield await batch.commit(run, day);
  } finally {
    await release();
  }
}

export function prunedOf(what: string): (rows: number) => string | undefined {
  return (rows) => (rows > 0 ? `Pruned ${counted(rows, 'row')} of ${what}.` : undefined);
}

class PruneBatch {
  rows = 0;
  private readonly changes = new LedgerChanges();
  /** The offsets from and up to which each log's rows go. */
  private readonly ranges = new Map<Log, [number, number]>();

  constructor(private readonly ledger: DayLedger) {}

  add(log: Log, segment: number): void {
    const from = segment * SEGMENT_BYTES;
    const entries = this.ledger.entries(log, from, from);
    const pruned = new Entries(entries.count);
    for (let at = 0; at < entries.count; at++) {
      const marks = entries.marks(at);
      if (marks & (REJECTED | PRUNED)) continue;
      pruned.push(entries.offset(at), entries.length(at), entries.checksum(at), 0, marks | PRUNED);
    }
    if (pruned.count === 0) return;
    this.rows += pruned.count;
    log.row_count -= pruned.count;
    log.pruned_count += pruned.count;
    this.ledger.put(this.changes, log, pruned);
    this.ranges.set(log, [this.ranges.get(log)?.[0] ?? from, from + SEGMENT_BYTES]);
  }

  /** Rows, ledger and message are one transaction. If the process dies, each hit either has its row or is marked as pruned. */
  commit(run: Run, day: Day): Promise<number> {
    const alike = new Map<string, { from_offset: number; to_offset: number; ids: number[] }>();
    for (const [log, range] of this.ranges) {
      const group = alike.get(range.join()) ?? { from_offset: range[0], to_offset: range[1], ids: [] };
      group.ids.push(log.file_id);
      alike.set(range.join(), group);
    }
    return run.change(async (session) => {
      let removed = 0;
      for (const { ids, ...range } of alike.values()) {
        for (const statement of withList(query('prune-rows'), ids)) removed += await session.run(statement, range);
      }
      await this.changes.write(session, run.id);
      return removed;
    }, prunedOf(day));
  }
}
