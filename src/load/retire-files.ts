// The task `Retire`. It sees only files that this run has read to their end and whose last batch is committed.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { addDays, type Day } from '../core/day.js';
import { describeError, errorCode } from '../core/errors.js';
import { retry } from '../core/retry.js';
import { LedgerChanges } from '../ledger/changes.js';
import { type FileRow, MACHINE } from '../ledger/files.js';
import type { Step } from '../runs/logging/step.js';
import { retryPolicyOf } from '../settings/settings.js';
import type { Findings } from '../source/find.js';
import { ChangedError, UnreadableError } from '../source/log-file.js';
import { archiveFile, archiveFolder, deleteFile, removeEmptyFolders } from '../source/retire.js';
import { query } from '../store/sql.js';
import { type LoadContext, mustStop } from './context.js';
import type { Job, Outcome } from './job.js';
import { KEPT } from './plan.js';

/** A kill loses at most this many notes of where a file went. The next run looks for those files in the archive. */
const NOTES_PER_COMMIT = 250;

type Ready = Job & { outcome: Outcome; row: FileRow };

export async function retireFiles(context: LoadContext, container: Step, jobs: Job[], found: Findings): Promise<void> {
  const { settings, host, tally, db } = context;
  if (!settings.retirement) return;
  const ready: Ready[] = [];
  for (const job of jobs) {
    if (job.outcome?.state !== 'loaded') continue;
    if (job.plan.retire && job.outcome.reason === undefined) ready.push(job as Ready);
    else keep(context, container, job.path, job.outcome.reason ?? KEPT.open);
  }
  if (ready.length === 0) return;

  const lastSeen = ready.reduce((latest, job) => Math.max(latest, job.seenAt), 0);
  if (!settings.dryRun && !mustStop(context)) {
    await host.clock.sleep(lastSeen + settings.settle * 1000 - host.clock.now(), host.signal);
  }
  const policy = retryPolicyOf(settings, host);
  const stopped = mustStop(context);
  const short = stopped || settings.retirement !== 'delete' ? [] : await retry(policy, () => shortLogs(context, ready));
  // Two loaders on one machine must not work on the same unfinished copy.
  const locking = !stopped && !settings.dryRun;
  const release = locking ? await retry(policy, () => db.lock(`moss-etl retire ${MACHINE}`, host.signal)) : undefined;
  let notes = new LedgerChanges();
  const commitNotes = async (): Promise<void> => {
    const changes = notes;
    notes = new LedgerChanges();
    if (changes.isEmpty || settings.dryRun) return;
    await retry(policy, () => db.transaction((session) => changes.write(session, context.run.id)));
    await context.run.flush();
  };
  try {
    for (const job of ready) {
      if (mustStop(context)) {
        tally.keep(KEPT.unreached);
        continue;
      }
      const lacksRows = job.outcome.logs?.some((log) => short.includes(log.file_id));
      const change = lacksRows ? keepShort(context, container, job) : await retire(context, container, job, found);
      if (change) notes.saveFile({ ...job.row, ...change }, job.outcome.logs?.[0]);
      if (notes.files.size >= NOTES_PER_COMMIT) await commitNotes();
    }
  } finally {
    await release?.();
  }
  await commitNotes();
}

export function keep({ tally }: LoadContext, step: Step, path: string, reason: string): void {
  tally.keep(reason);
  step.emit('Diagnostic', `${path} is kept: ${reason}.`);
}

/** Once a file is deleted the table is all there is, so the ledger's word that the rows are in it is not enough. */
async function shortLogs({ db }: LoadContext, ready: Ready[]): Promise<number[]> {
  const days = ready.map((job) => job.plan.place.day as Day);
  const range = { first_day: days[0], after_day: addDays(days[days.length - 1], 1) };
  return (await db.rows<{ file_id: number }>(query('short-logs'), range)).map((row) => row.file_id);
}

function keepShort({ tally }: LoadContext, container: Step, { path }: Ready): Partial<FileRow> {
  tally.keep(KEPT.rows);
  tally.problems++;
  container.emit('OnError', `${path} is not deleted: ${KEPT.rows}.`, { context: { path } });
  return { reason: KEPT.rows };
}

async function retire(
  context: LoadContext,
  container: Step,
  { path, plan, outcome, pass }: Ready,
  { reached }: Findings,
): Promise<Partial<FileRow> | undefined> {
  const { settings, archive, tally, db } = context;
  const { place, file } = plan;
  const state = settings.retirement === 'archive' ? 'archived' : 'deleted';
  const folder = archiveFolder(archive ?? '', file.source.server, place.webApplication, place.day);
  if (settings.dryRun) {
    tally.files[state]++;
    tally.planned.push(state === 'archived' ? `archive ${path} to ${folder}` : `delete ${path}`);
    return undefined;
  }

  const step = container.begin('Retire', pass);
  try {
    // Every hit is committed. If the process dies from here on, the next run reads the file again or finds it gone.
    let target: string | null = null;
    if (state === 'archived') target = await archiveFile(path, outcome.stamp, folder, `${MACHINE}\0${db.name}`);
    else await deleteFile(path, outcome.stamp);
    tally.files[state]++;
    await removeEmptyFolders(dirname(path), place.dayLevel ?? -1, reached.get(file.source) ?? path);
    step.emit('OnInformation', target ? `Archived ${path} as ${target}.` : `Deleted ${path}.`);
    step.end('success');
    return { state, archive_path: target, stamp: '' };
  } catch (error) {
    const gone =
      (errorCode(error) === 'ENOENT' || (error instanceof UnreadableError && error.missing)) && !existsSync(path);
    if (gone || error instanceof ChangedError) {
      if (!gone) keep(context, step, path, KEPT.changed);
      step.end('success');
      return gone ? undefined : { reason: KEPT.changed, stamp: '' };
    }
    const reason = `it can't be ${state}: ${describeError(error instanceof UnreadableError ? error.cause : error)}`;
    tally.keep(reason);
    tally.problems++;
    step.emit('OnError', `${path} is loaded and stays where it is, since ${reason}.`, { context: { path } });
    step.emit('OnTaskFailed', '');
    step.end('failure');
    return { reason };
  }
}
