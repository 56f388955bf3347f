// What retry, fix and dismiss share: a locked day, and one transaction for rows, ledger and rejections.

import type { Day } from '../../core/day.js';
import type { Host } from '../../core/host.js';
import { viewOf } from '../../formats/wss/anchor.js';
import { checksumOfRow } from '../../formats/wss/checksum.js';
import { type RecordValues, toHit } from '../../formats/wss/hit.js';
import type { RecordBytes } from '../../formats/wss/values.js';
import { LedgerChanges } from '../../ledger/changes.js';
import { DayLedger } from '../../ledger/day-ledger.js';
import { ALTERED, Entries, REJECTED, UNREAD } from '../../ledger/entries.js';
import { dayLock, type Log } from '../../ledger/log.js';
import { holdsFile, type Rejection, type RejectionDetail, type RejectionState } from '../../ledger/rejection.js';
import { KEPT } from '../../load/plan.js';
import type { Run } from '../../runs/run.js';
import type { Database, HitBatch, Session } from '../../store/database.js';
import { query, runForList, withList } from '../../store/sql.js';
import type { Chosen } from './list.js';

/** Each may hold a MiB. */
const BATCH_REJECTIONS = 250;

export type StoredRejection = Omit<Rejection, 'log'> &
  Omit<RejectionDetail, 'message'> &
  Pick<Log, 'file_id' | 'day' | 'wss_version' | 'header_bytes' | 'block_at'>;

export async function readStored(db: Database, ids: number[]): Promise<StoredRejection[]> {
  const stored: StoredRejection[] = [];
  for (const sql of withList(query('errors-stored'), ids)) stored.push(...(await db.rows<StoredRejection>(sql)));
  return stored;
}

/** The stored bytes, and where in them the record's site GUID is or should be. */
export function recordOf(stored: StoredRejection): [RecordBytes, number] {
  const layout = { version: stored.wss_version, headerBytes: stored.header_bytes, blockAt: stored.block_at };
  return [{ layout, bytes: stored.raw_bytes, view: viewOf(stored.raw_bytes) }, stored.file_offset - stored.span_start];
}

/**
 * Gives `work` each of the rejections that is still open or ignored once its day is locked, and commits a batch at a
 * time. `committed` hears of each rejection that a batch closed.
 */
export async function changeRejections(
  { db, run, host }: { db: Database; run: Run; host: Host },
  chosen: Chosen[],
  work: (rejection: StoredRejection, change: QueueChange) => Promise<void> | void,
  committed: (closed: StoredRejection[]) => void,
): Promise<void> {
  const days = new Map<Day, number[]>(chosen.map(({ day }) => [day, []]));
  for (const { day, error_id } of chosen) days.get(day)?.push(error_id);
  for (const day of [...days.keys()].sort()) {
    const ids = days.get(day) ?? [];
    const release = await db.lock(dayLock(day), host.signal);
    try {
      let change: QueueChange;
      const ledger = await DayLedger.read(db, day, () => [change.changes]);
      for (let from = 0; from < ids.length; from += BATCH_REJECTIONS) {
        change = new QueueChange(ledger, run.id);
        const batch = await readStored(db, ids.slice(from, from + BATCH_REJECTIONS));
        for (const rejection of batch.filter(holdsFile)) await work(rejection, change);
        committed(await change.commit(db));
        await run.flush();
      }
    } finally {
      await release();
    }
  }
}

export class QueueChange {
  readonly changes = new LedgerChanges();
  private readonly rows: HitBatch['rows'] = [];
  /** For each log, the offsets whose rows make way. */
  private readonly replaced = new Map<number, number[]>();
  private readonly closings: { state: RejectionState; note: string; rejections: StoredRejection[] }[] = [];

  constructor(
    readonly ledger: DayLedger,
    private readonly executionId: number,
  ) {}

  logOf({ file_id }: StoredRejection): Log {
    return this.ledger.logs.find((log) => log.file_id === file_id) as Log;
  }

  /** The ledger's entry for a record that was rejected for its text. */
  async entryOf(rejection: StoredRejection): Promise<{ length: number; checksum: number; marks: number }> {
    const offset = rejection.file_offset;
    await this.ledger.load(offset, offset);
    const entries = this.ledger.entries(this.logOf(rejection), offset, offset);
    const at = entries.indexFrom(offset);
    if (at === entries.count || entries.offset(at) !== offset) {
      throw new Error(`The ledger has no entry for rejection ${rejection.error_id}. Run "moss-etl verify".`);
    }
    return { length: entries.length(at), checksum: entries.checksum(at), marks: entries.marks(at) };
  }

  /** Makes these values the row of a whole record. Under `ignore` it had a row already, which goes. */
  async loadRecord(rejection: StoredRejection, values: RecordValues, altered: boolean): Promise<void> {
    const { length, checksum, marks } = await this.entryOf(rejection);
    const { file_id, file_offset } = rejection;
    if (marks & REJECTED) this.logOf(rejection).row_count++;
    else this.replaced.set(file_id, [...(this.replaced.get(file_id) ?? []), file_offset]);
    this.addRow(rejection, values, length, checksum, altered ? ALTERED : 0);
  }

  /** Makes these values the row of a span's first record, of which only the place is known. */
  async loadUnread(rejection: StoredRejection, values: RecordValues): Promise<void> {
    await this.ledger.load(rejection.file_offset, rejection.file_offset);
    this.logOf(rejection).row_count++;
    this.addRow(rejection, values, 1, 0, UNREAD | ALTERED);
  }

  close(rejection: StoredRejection, state: RejectionState, note: string): void {
    const alike = this.closings.find((closing) => closing.state === state && closing.note === note);
    if (alike) alike.rejections.push(rejection);
    else this.closings.push({ state, note, rejections: [rejection] });
  }

  /** One transaction: if the process dies, a rejection is either open and has no row, or is closed and has it. */
  async commit(db: Database): Promise<StoredRejection[]> {
    const closed = this.closings.flatMap(({ rejections }) => rejections);
    if (closed.length === 0) return closed;
    if (this.changes.needsIds) await db.transaction((session) => this.changes.takeIds(session));
    await db.transaction(async (session) => {
      await this.write(session);
      const logs = [...new Set(closed.map(({ file_id }) => file_id))];
      await runForList(session, query('errors-release-files'), logs, { reason: KEPT.rejection });
    });
    return closed;
  }

  private async write(session: Session): Promise<void> {
    const { executionId, rows } = this;
    for (const [file_id, offsets] of this.replaced) {
      await runForList(session, query('errors-delete-rows'), offsets, { file_id });
    }
    if (rows.length > 0) await session.insertHits({ executionId, parts: [], rows });
    await this.changes.write(session, executionId);
    for (const { state, note, rejections } of this.closings) {
      const ids = rejections.map(({ error_id }) => error_id);
      await runForList(session, query('errors-close'), ids, { state, note, execution_id: executionId });
    }
  }

  private addRow(stored: StoredRejection, values: RecordValues, length: number, checksum: number, marks: number): void {
    const entry = new Entries(1);
    entry.push(stored.file_offset, length, checksum, checksumOfRow(values, this.executionId), marks);
    this.ledger.put(this.changes, this.logOf(stored), entry);
    this.rows.push({ ...toHit(values, stored.day, stored.file_offset), file_id: stored.file_id });
  }
}

/** `1, 2, 3`, for the log of a run. */
export function idsOf(rejections: StoredRejection[]): string {
  return rejections.map(({ error_id }) => error_id).join(', ');
}
