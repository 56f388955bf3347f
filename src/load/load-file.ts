// One file: identify it, tell which log it is, and take what is new into the batch.
import { basename } from 'node:path';
import { identify, isDestroyed } from '../formats/formats.js';
import type { CopyFinder } from '../ledger/copies.js';
import type { DayLedger } from '../ledger/day-ledger.js';
import type { Ledger } from '../ledger/ledger.js';
import { whyKept } from '../ledger/retirement.js';
import type { Log } from '../model/log.js';
import type { Identity } from '../model/log-format.js';
import type { Reason } from '../model/reasons.js';
import type { OpenInput } from '../source/input.js';
import type { BatchWriter } from './batch-writer.js';
import type { LoadContext } from './context.js';
import type { FileTask } from './events.js';
import type { Outcome } from './file-row.js';
import type { LoadPlan } from './plan.js';
import { type Recognized, recognize, recognizeWhole } from './recognize.js';
import { RecordRouter } from './record-router.js';

export type FileResult = Omit<Outcome, 'stamp' | 'size'>;

/** All that reading one file needs. */
export interface FileRead {
  context: LoadContext;
  plan: LoadPlan;
  task: FileTask;
  file: OpenInput;
  ledger: Ledger;
  /** Its day's ledger, which is locked. Absent when the file has no day. */
  day: DayLedger | undefined;
  copies: CopyFinder;
  writer: BatchWriter;
  /** Called between chunks, with how far the file is read. It throws when the run must stop. */
  checkpoint(offset: number): void;
}
export type DatedRead = FileRead & { day: DayLedger };

/** `logs` gets the file's logs as soon as they are known, so that the caller has them even if reading fails midway. */
export async function loadFile(fileRead: FileRead, logs: Log[]): Promise<FileResult> {
  const { context, task, file, day } = fileRead;
  const { observer, host } = context;
  const start = host.clock.now();
  const identity = await identify(file);
  if (identity.kind !== 'log') return withoutRecords(fileRead, identity);
  if (!day) return { state: 'set aside', reason: task.plan.place.problem };
  const read = { ...fileRead, day };
  observer.on({ type: 'file-identified', task, layout: identity.layout.description, start, end: host.clock.now() });

  let recognition = await recognize(read, identity.layout);
  let router: RecordRouter | undefined;
  while ('stream' in recognition) {
    const { stream } = recognition;
    logs.splice(0, logs.length, ...recognition.matches.map(({ log }) => log));
    router = new RecordRouter(read, recognition, logs, router);
    const end = await router.run();
    if (end !== 'met midnight') {
      const { readTime, busyTime } = stream;
      observer.on({ type: 'file-decoded', task, start, readTime, decodeTime: busyTime - readTime });
      if (logs.some((log) => log.row_count + log.rejection_count > 0)) read.writer.batch.loadedDays.add(day.day);
      return end === 'done'
        ? loaded(read, recognition, router)
        : { state: 'failed', reason: end, inserted: router.inserted };
    }
    // The file was taken to lie within one day, and does not. What is loaded so far is now one of its logs.
    await stream.readToEnd();
    recognition = await recognizeWhole(read, stream);
  }
  return { ...recognition, inserted: router?.inserted };
}

async function withoutRecords(read: FileRead, identity: Exclude<Identity, { kind: 'log' }>): Promise<FileResult> {
  const { input, place, dayClosed } = read.task.plan;
  if (dayClosed && (await isDestroyed(basename(input.key), identity, read.file))) {
    return { state: 'set aside', reason: { code: 'destroyed' } };
  }
  // What is skipped while its day is open gets a second look when that closes.
  const provisional = place.day !== undefined && !dayClosed;
  if (identity.kind === 'other') return { state: 'skipped', reason: { code: 'not-a-log' }, provisional };
  if (identity.kind === 'not-written' || (identity.kind === 'unproven' && identity.inFirstRecord && !dayClosed)) {
    return { state: 'skipped', reason: { code: 'not-written' }, provisional };
  }
  if (identity.kind === 'unproven') return { state: 'set aside', reason: { code: 'unproven' } };
  if (!read.day) return { state: 'set aside', reason: place.problem };
  return {
    state: 'loaded',
    reason: whyKeptAsRead(read, { reason: undefined, trailing_zeros: identity.zeros, hasUnsettledRejection: false }),
    trailingZeros: identity.zeros,
    provisional: provisional && identity.zeros > 0,
    unchanged: read.task.plan.action === 'recheck',
  };
}

function loaded(read: FileRead, { stream, matches, doubt }: Recognized, router: RecordRouter): FileResult {
  const { plan, before } = read.task;
  const earlier = stream.from === undefined ? undefined : before;
  // Nothing after the damage confirms the match, so a few shared probes would be all that speaks for deleting it.
  const weakEnd: Reason | undefined =
    router.endIsBorrowed && !matches[0].evidence.strong ? { code: 'weak-end' } : undefined;
  const trailing_zeros = stream.tail?.zeros ?? 0;
  return {
    state: 'loaded',
    reason: whyKeptAsRead(read, {
      reason: doubt ?? weakEnd,
      trailing_zeros,
      hasUnsettledRejection: router.unsettled > 0,
    }),
    records: {
      // A resumed file is read from its last known record, which is counted already.
      row_count: stream.records + (earlier ? earlier.row_count - 1 : 0),
      first_offset: earlier?.first_offset ?? stream.firstOffset,
      last_offset: stream.lastOffset,
    },
    provisional: earlier !== undefined || (stream.tail?.span !== undefined && !plan.dayClosed),
    trailingZeros: trailing_zeros,
    inserted: router.inserted,
    unchanged: router.isUneventfulCheck,
  };
}

/** The file's own faults come first: they are worth showing even when no file is retired, and they outlast this run. */
function whyKeptAsRead(
  { task: { plan } }: FileRead,
  content: Parameters<typeof whyKept>[0]['content'],
): Reason | undefined {
  return whyKept({ retirement: undefined, input: plan.input, dayClosed: plan.dayClosed, content }) ?? plan.kept;
}
