import type { Row, Session } from '../store/database.js';
import { deleteKeys, query, runForList, takeIds } from '../store/sql.js';
import { SEGMENT_BYTES, type Segment, segmentToBytes } from './entries.js';
import { type FileRow, MACHINE, pathKey } from './files.js';
import type { Log } from './log.js';
import type { Rejection, RejectionDetail, RejectionState } from './rejection.js';

/** What one transaction changes in the ledger. Each part is a copy, since the next batch is decoded meanwhile. */
export class LedgerChanges {
  readonly segments = new Map<Log, Map<number, Segment>>();
  readonly rejections: { rejection: Rejection; state: RejectionState; detail: RejectionDetail }[] = [];
  readonly closings: { rejection: Rejection; state: RejectionState }[] = [];
  readonly files = new Map<string, { row: FileRow; log: Log | undefined }>();
  private readonly logs = new Map<Log, Log>();
  private readonly added = new Set<Log>();

  get isEmpty(): boolean {
    return this.logs.size + this.files.size + this.closings.length === 0;
  }

  get needsIds(): boolean {
    return [...this.logs.keys()].some((log) => log.file_id === 0) || this.rejections.length > 0;
  }

  /** Call it after each change to a log. */
  saveLog(log: Log): void {
    this.logs.set(log, { ...log });
  }

  saveSegment(log: Log, number: number, segment: Segment): void {
    this.segments.set(log, (this.segments.get(log) ?? new Map()).set(number, segment));
  }

  /** `log` is the file's, which may not have its number yet. */
  saveFile(row: FileRow, log: Log | undefined): void {
    this.files.set(row.path, { row, log });
  }

  /** Numbers the new logs and rejections. This comes before `write`, best in a transaction of its own. */
  async takeIds(session: Session): Promise<void> {
    for (const log of this.logs.keys()) if (log.file_id === 0) this.added.add(log);
    if (this.added.size > 0) {
      let id = await takeIds(session, 'log', this.added.size);
      for (const log of this.added) log.file_id = id++;
    }
    if (this.rejections.length > 0) {
      let id = await takeIds(session, 'rejection', this.rejections.length);
      for (const { rejection } of this.rejections) rejection.error_id = id++;
    }
  }

  async write(session: Session, executionId: number): Promise<void> {
    await this.writeLogs(session);
    await this.writeRejections(session, executionId);
    const files = [...this.files.values()].map(({ row, log }) => ({
      ...row,
      path_key: pathKey(row.path),
      machine: MACHINE,
      file_id: log?.file_id ?? row.file_id,
      execution_id: executionId,
    }));
    const keys = files.map((file) => file.path_key);
    await deleteKeys(session, 'internal.files', 'path_key', keys);
    await session.insert('internal.files', files);
  }

  private async writeLogs(session: Session): Promise<void> {
    const stored = [...this.logs.keys()].filter((log) => !this.added.has(log)).map((log) => log.file_id);
    const logs = [...this.logs].map(([log, copy]) => ({ ...copy, file_id: log.file_id }));
    await deleteKeys(session, 'internal.logs', 'file_id', stored);
    await session.insert('internal.logs', logs);

    const replaced: number[] = [];
    const segments: Row[] = [];
    for (const [log, ofLog] of this.segments) {
      for (const [number, segment] of ofLog) {
        const id = log.file_id * SEGMENT_BYTES + number;
        if (!this.added.has(log)) replaced.push(id);
        const entries = segmentToBytes(segment);
        segments.push({ segment_id: id, file_id: log.file_id, day: log.day, segment_no: number, entries });
      }
    }
    await deleteKeys(session, 'internal.segments', 'segment_id', replaced);
    await session.insert('internal.segments', segments);
  }

  private async writeRejections(session: Session, executionId: number): Promise<void> {
    const rows = this.rejections.map(({ rejection, state, detail }) => ({
      error_id: rejection.error_id,
      file_id: rejection.log.file_id,
      file_offset: rejection.file_offset,
      span_start: rejection.span_start,
      span_end: rejection.span_end,
      code: rejection.code,
      path: detail.path,
      column_name: detail.column_name,
      message: detail.message,
      raw_bytes: detail.raw_bytes,
      execution_id: executionId,
      state,
      closed_execution_id: state === 'open' ? null : executionId,
    }));
    await session.insert('internal.rejections', rows);

    // A rejection can change twice in a batch, and the later state is the true one.
    const last = [...new Map(this.closings.map(({ rejection, state }) => [rejection.error_id, state]))];
    for (const state of new Set(last.map((closing) => closing[1]))) {
      const ids = last.filter((closing) => closing[1] === state).map(([id]) => id);
      await runForList(session, query('close-rejections'), ids, { state, execution_id: executionId });
    }
  }
}
