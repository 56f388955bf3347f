// One file: identify it, tell which log it is, and take what is new into the batch.
import { type Identity, identify } from '../formats/wss/identify.js';
import { BANNER_BYTES, describeLayout, type Layout } from '../formats/wss/layout.js';
import { DayLedger } from '../ledger/day-ledger.js';
import { judge, logsToName, type Match, type Verdict } from '../ledger/verdict.js';
import type { LogFile } from '../source/log-file.js';
import type { LoadContext } from './context.js';
import { Intake } from './intake.js';
import type { Job, Outcome } from './job.js';
import { KEPT, MAX_TRAILING_ZEROS, SKIPPED } from './plan.js';
import { Reading } from './reading.js';
import { compare, fitsAlone, grownLog, type Pace } from './recognize.js';
import type { Writer } from './writer.js';

export const UNPROVEN =
  'It looks like a usage log, but no layout of its records can be proven, and none is guessed. ' +
  'Please report what "moss-etl inspect --layout" prints for it.';

export type FileResult = Omit<Outcome, 'stamp' | 'size'> & { inserted?: number };

export interface FileTask {
  context: LoadContext;
  writer: Writer;
  job: Job;
  file: LogFile;
  /** Absent when the file has no day. */
  ledger: DayLedger | undefined;
  pace: Pace;
}

export async function loadFile(task: FileTask): Promise<FileResult> {
  const { context, writer, job, file, ledger } = task;
  const { clock } = context.host;
  const start = clock.now();
  const identity = await identify(file);
  const skipped = whySkipped(identity, job.plan.dayClosed);
  if (skipped) return { state: 'skipped', reason: skipped, provisional: identity.kind === 'unproven' };
  if (identity.kind === 'unproven') return { state: 'set aside', reason: UNPROVEN };
  if (!ledger) return { state: 'set aside', reason: job.plan.place.problem };
  if (identity.kind !== 'usage-log') return loaded(job, { trailingZeros: file.size - BANNER_BYTES });

  const { layout } = identity;
  if (job.plan.action === 'read') job.step.phase('Decode', 'PreExecute', start, clock.now());
  job.diagnose(describeLayout(layout));
  const otherDay = await loadedUnderOtherDay(task, layout);
  if (otherDay) return { state: 'set aside', reason: otherDay };

  const { reading, verdict } = await recognize(task, layout, ledger);
  if (verdict.kind !== 'load') return { state: 'set aside', reason: objection(verdict, job.path) };
  const oldRows = await writer.legacy.objection(ledger.day, verdict.matches.length > 0);
  if (oldRows) return { state: 'set aside', reason: oldRows };
  const result = await takeIn(task, ledger, reading, verdict.matches);
  if (result.logs?.some((log) => log.row_count + log.rejection_count > 0)) writer.batch.loadedDays.add(ledger.day);
  if (job.plan.action === 'read') {
    // Reading, decoding and writing overlap, so each phase is given from the file's start for as long as it was busy.
    job.step.phase('Read', 'PrimeOutput', start, start + reading.readTime);
    job.step.phase('Decode', 'ProcessInput', start, start + reading.busyTime - reading.readTime);
  }
  return result;
}

function whySkipped(identity: Identity, dayClosed: boolean): string | undefined {
  if (identity.kind === 'other') return SKIPPED.other;
  const early = identity.kind === 'unproven' && identity.inFirstRecord && !dayClosed;
  return early || identity.kind === 'not-written' ? SKIPPED.unwritten : undefined;
}

function objection({ kind, log }: Exclude<Verdict, { kind: 'load' }>, path: string): string {
  const first = log.path === path ? 'what was loaded from this path' : `${log.path}, which is loaded`;
  return kind === 'altered'
    ? `It is an altered copy of ${first}: they share many records and differ in others. ` +
        'If it is another front end\'s, name that with --server; otherwise accept it with "moss-etl files dismiss".'
    : `It has the records of ${log.path}, which was loaded from the server ${log.server}. ` +
        'If that server was renamed, give its old name with --server.';
}

/** A changed `--date` or `--date-order` would otherwise load a file's hits a second time. */
async function loadedUnderOtherDay(
  { context, job, file, pace }: FileTask,
  layout: Layout,
): Promise<string | undefined> {
  const { known, place } = job.plan;
  if (known?.file_id == null || known.day === null || known.day === place.day) return undefined;
  const ledger = await DayLedger.read(context.db, known.day);
  const { matches } = await compare(new Reading(file, layout, context.host.clock), ledger, pace);
  const match = matches.find(({ log, clash, strong }) => log.file_id === known.file_id && (strong || !clash));
  return (
    match &&
    `Its records were loaded from this path as ${known.day}, and it now reads as ${place.day}. ` +
      `If the first day was wrong, run "moss-etl forget ${known.file_id}" and load again.`
  );
}

async function recognize(
  { context, job, file, pace }: FileTask,
  layout: Layout,
  ledger: DayLedger,
): Promise<{ reading: Reading; verdict: Verdict }> {
  const { clock } = context.host;
  const grown = await grownLog(job, file, layout, ledger);
  if (grown) {
    const reading = new Reading(file, layout, clock, job.progress?.last_offset ?? undefined);
    const match = fitsAlone(await compare(reading, ledger, pace, grown), grown);
    if (match) return { reading, verdict: { kind: 'load', matches: [match] } };
  }
  const reading = new Reading(file, layout, clock);
  const matches = ledger.logs.length > 0 ? (await compare(reading, ledger, pace)).matches : [];
  return { reading, verdict: judge(matches, job.plan.file.source.server, job.path) };
}

async function takeIn(task: FileTask, ledger: DayLedger, reading: Reading, matches: Match[]): Promise<FileResult> {
  const { context, writer, job, pace } = task;
  const { server } = job.plan.file.source;
  for (const log of server === undefined ? [] : logsToName(matches, job.path)) {
    log.server = server ?? null;
    writer.batch.ledger.saveLog(log);
  }

  const logs = matches.map(({ log }) => log);
  job.logs = logs;
  const resumed = reading.from !== undefined;
  const intake = new Intake(context, writer, ledger, job, logs, reading.from ?? 0);
  // A resumed file is read from its last known record, which is not news.
  if (reading.from !== undefined) job.countedTo = Math.max(job.countedTo, reading.from + 1);
  const faultless = reading.spans === 0 && !reading.tail?.span && logs.every((log) => log.rejection_count === 0);
  if (faultless && matches[0]?.equal === reading.records && job.countedTo === 0) {
    intake.bounceAll(reading.records);
  } else {
    for await (const chunk of reading.chunks()) {
      await intake.take(chunk);
      if (intake.failure) return { state: 'failed', reason: intake.failure, logs, inserted: intake.inserted };
      if (!chunk.tail) pace(chunk.base);
    }
  }

  const earlier = resumed ? job.progress : undefined;
  const progress = {
    row_count: reading.records + (earlier ? earlier.row_count - 1 : 0),
    first_offset: earlier?.first_offset ?? reading.firstOffset,
    last_offset: reading.lastOffset,
  };
  const provisional = resumed || (reading.tail?.span !== undefined && !job.plan.dayClosed);
  const details = { logs, progress, provisional, trailingZeros: reading.tail?.zeros, inserted: intake.inserted };
  // Nothing after the damage confirms the match, so a few shared probes would be all that speaks for deleting it.
  const doubtful =
    intake.endIsBorrowed && !matches[0].strong && job.plan.retire && context.settings.retirement === 'delete';
  return loaded(job, details, intake.holds > 0 ? KEPT.rejection : doubtful ? KEPT.doubt : undefined);
}

function loaded({ plan }: Job, details: Omit<FileResult, 'state'>, held?: string): FileResult {
  const zeros = (details.trailingZeros ?? 0) > MAX_TRAILING_ZEROS ? KEPT.zeros : undefined;
  return { state: 'loaded', reason: held ?? zeros ?? plan.kept, ...details };
}
