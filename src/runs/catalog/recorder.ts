import {
  type Component,
  EVENTS,
  type EventDetails,
  type EventName,
  type LogEvent,
  type Phase,
  RESULT,
  type Result,
  type Sink,
  STEPS,
  type StepInfo,
} from '../../model/events.js';
import type { Row } from '../../model/table.js';
import type { Level } from '../../settings/logging-setup.js';
import type { Database, Session } from '../../store/database.js';
import { takeIds } from '../../store/queries/ids.js';
import { countFlush, DETAIL_IDS, type DetailTable } from '../../store/queries/runs.js';

const ROWS_PER_TRANSACTION = 10_000;

interface Detail {
  table: DetailTable;
  row: Row;
  /** The message that a row of context belongs to. */
  message?: Row;
}

function messageRow({ name, storedAs, step, time, message, subcomponent, dataCode }: LogEvent): Row {
  const event_name = storedAs ?? name;
  return {
    event_message_id: 0,
    execution_id: 0,
    executable_id: STEPS[step.name].id,
    pass: step.pass ?? null,
    message_time: new Date(time),
    message_type: EVENTS[event_name].messageType as number,
    event_name,
    subcomponent_name: subcomponent ?? null,
    message_code: dataCode ?? null,
    message,
  };
}

/** Stores one message in the caller's transaction. Call it last: it locks the counter that every run's messages need. */
export async function storeMessage(session: Session, execution_id: number, event: LogEvent): Promise<void> {
  const event_message_id = await takeIds(session, 'message', 1);
  await session.insert('internal.event_messages', [{ ...messageRow(event), event_message_id, execution_id }]);
}

/** Buffers a run's messages and statistics. They are written in transactions of their own, never with a batch of hits. */
export class Recorder implements Sink {
  /** An error is buffered. It should be written at once, so that it survives a kill. */
  isUrgent = false;
  lastMessage = '';
  private readonly events: Set<EventName>;
  private readonly statistics: Set<string>;
  private waiting: Detail[] = [];
  /** The rows of the write in progress, or of a failed one that may have been committed all the same. */
  private writing: Detail[] | undefined;
  private flushes = 0;
  private stopped = false;

  constructor({ events, statistics }: Omit<Level, 'code'>) {
    this.events = new Set(events.filter((name) => EVENTS[name].messageType !== undefined));
    this.statistics = new Set(statistics);
  }

  get isFull(): boolean {
    return this.waiting.length >= ROWS_PER_TRANSACTION;
  }

  wants(name: EventName, _step: StepInfo, details?: EventDetails): boolean {
    return details?.storedAs !== null && this.events.has(details?.storedAs ?? name);
  }

  event(event: LogEvent): void {
    const { name, message, context } = event;
    const row = messageRow(event);
    const { executable_id } = row;
    this.add('event_messages', row);
    this.lastMessage = message;
    if (name === 'OnError') this.isUrgent = true;
    if (!context || !this.statistics.has('context')) return;
    for (const [property_name, value] of Object.entries(context)) {
      this.add('event_message_context', { executable_id, property_name, property_value: String(value) }, row);
    }
  }

  stepEnded(step: StepInfo, endTime: number, result: Result): void {
    this.add('executable_statistics', {
      executable_id: STEPS[step.name].id,
      pass: step.pass ?? null,
      start_time: new Date(step.startTime),
      end_time: new Date(endTime),
      execution_result: RESULT[result],
    });
  }

  phase(step: StepInfo, subcomponent_name: Component, phase: Phase, startTime: number, endTime: number): void {
    if (!this.statistics.has('phases')) return;
    const times = { start_time: new Date(startTime), end_time: new Date(endTime) };
    this.add('execution_component_phases', { pass: step.pass ?? null, subcomponent_name, phase, ...times });
  }

  rowsSent(step: StepInfo, from: Component, to: Component, rows: number, time: number): void {
    if (!this.statistics.has('rows')) return;
    this.add('execution_data_statistics', {
      pass: step.pass ?? null,
      source_component_name: from,
      destination_component_name: to,
      rows_sent: rows,
      created_time: new Date(time),
    });
  }

  /** Writes what is buffered now. After a `TransientError`, call it again: nothing is lost or doubled. */
  async write(db: Database, executionId: number): Promise<void> {
    this.isUrgent = false;
    for (let left = this.waiting.length + (this.writing?.length ?? 0); left > 0; ) {
      this.writing ??= this.waiting.splice(0, ROWS_PER_TRANSACTION);
      await this.commit(db, executionId, this.writing);
      this.flushes++;
      left -= this.writing.length;
      this.writing = undefined;
    }
  }

  /** Drops the buffer and records nothing more. Returns false if it had already been stopped. */
  stop(): boolean {
    const wasRecording = !this.stopped;
    this.stopped = true;
    this.waiting = [];
    this.writing = undefined;
    return wasRecording;
  }

  private add(table: DetailTable, row: Row, message?: Row): void {
    if (!this.stopped) this.waiting.push({ table, row, message });
  }

  private commit(db: Database, execution_id: number, details: Detail[]): Promise<void> {
    return db.transaction(async (session) => {
      // No row changes if an earlier try was committed after all.
      if ((await session.run(countFlush(execution_id, this.flushes))) === 0) return;
      // One counter gives the ids of all five tables.
      let id = await takeIds(session, 'message', details.length);
      const tables = new Map<DetailTable, Row[]>();
      for (const { table, row, message } of details) {
        row[DETAIL_IDS[table]] = id++;
        row.execution_id = execution_id;
        if (message) row.event_message_id = message.event_message_id;
        (tables.get(table) ?? tables.set(table, []).get(table))?.push(row);
      }
      for (const [table, rows] of tables) await session.insert(`internal.${table}`, rows);
    });
  }
}
