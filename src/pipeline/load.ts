// One load: validate, find, then for each file identify, decode and commit, and at last retire.
import { Run } from '../catalog/run.js';
import { describeError, EtlError, TransientError } from '../core/errors.js';
import { type Patience, retry } from '../core/retry.js';
import { counted } from '../core/text.js';
import type { Database } from '../db/database.js';
import { openDatabase, openForDryRun } from '../db/open.js';
import { readFileProgress } from '../ledger/files.js';
import type { Result } from '../logging/events.js';
import { checkLoadable, patienceOf, type Settings } from '../settings/settings.js';
import { type Findings, findFiles } from '../source/find.js';
import { checkPaths } from './check-paths.js';
import type { LoadContext, LoadHost } from './context.js';
import { Job, reportFailure } from './job.js';
import { loadFiles } from './load-files.js';
import { type FilePlan, planFiles } from './plan.js';
import { keep, retireFiles } from './retire-files.js';
import { type LoadResult, type Summary, Tally } from './summary.js';
import { noteGoneFiles, readSituation, reportFindings, reportOddities } from './survey.js';

const STATUS: Record<Result, Summary['status']> = {
  success: 'succeeded',
  completed: 'completed',
  failure: 'failed',
  canceled: 'canceled',
};

/** Throws only for settings that can't be used. Any later failure is logged, and is the result's `error`. */
export async function runLoad(settings: Settings, host: LoadHost): Promise<LoadResult> {
  checkLoadable(settings);
  const run = await Run.begin('load', settings, host);
  const tally = new Tally();
  const onWait = (error: Error): void =>
    run.root.emit('OnWarning', `${error.message} Waiting up to ${settings.wait} s.`);
  const patience = { ...patienceOf(settings, host), onWait };
  const onAbort = (): void => run.root.emit('OnQueryCancel', 'Stopping after the batch in hand.', { notice: true });
  host.signal?.addEventListener('abort', onAbort);

  let db: Database | undefined;
  let failure: Error | undefined;
  try {
    run.root.emit('OnPreValidate', '');
    const paths = await checkPaths(settings).catch((error: Error) => error);
    // A run that can't start is still worth a row in a database that exists, but is no reason to create one.
    if (paths instanceof Error) db = await openIfAtHand(settings, patience);
    else
      db = await (settings.dryRun
        ? openForDryRun(settings.db, patience)
        : openDatabase(settings.db, 'create', patience));
    const opened = db;
    if (opened && !settings.dryRun) await retry(patience, () => run.record(opened));
    if (paths instanceof Error || !db) throw paths;
    run.root.emit('OnPostValidate', '');
    await perform({ settings, host, run, db, archive: paths.archive, tally, limits: {} }, patience);
  } catch (error) {
    // Waiting for the database ends with its error when a signal comes.
    if (!(host.signal?.aborted && error instanceof TransientError)) {
      failure = error instanceof Error ? error : new Error(String(error));
      run.root.emit('OnError', describeError(error));
    }
  }
  host.signal?.removeEventListener('abort', onAbort);

  const result = failure ? 'failure' : host.signal?.aborted ? 'canceled' : tally.clean ? 'success' : 'completed';
  const hits = counted(tally.rows.inserted, 'hit');
  const outcome = settings.dryRun
    ? `Dry run ${STATUS[result]}: ${hits} to load.`
    : `Load ${STATUS[result]}: ${hits} inserted.`;
  const final = await run.end(result, outcome);
  await db?.close();
  return tally.result(run.id || null, STATUS[final], failure);
}

async function openIfAtHand({ db, dryRun }: Settings, patience: Patience): Promise<Database | undefined> {
  return dryRun ? undefined : openDatabase(db, 'write', { ...patience, waitSeconds: 0 }).catch(() => undefined);
}

async function perform(context: LoadContext, patience: Patience): Promise<void> {
  const { settings, host, run, db, archive, tally } = context;
  const find = run.root.begin('Find');
  const [found, situation] = await Promise.all([
    findFiles(settings.sources, archive, host.signal),
    retry(patience, () => readSituation(db, settings, archive, host.clock.now())),
  ]);
  // A search that was cut short would make every file that it missed look gone.
  if (host.signal?.aborted) return;
  if (found.reached.size === 0) throw new EtlError(found.problems[0].message);
  context.limits = situation.limits;
  const plans = planFiles(found.files, situation);
  tally.files.found = plans.length;
  tally.problems += reportFindings(found, find);
  await retry(patience, () => noteGoneFiles(context, found, situation));
  find.emit('OnInformation', `Found ${counted(plans.length, '.log file')}.`);
  find.end(found.problems.length > 0 ? 'completed' : 'success');

  await workThrough(context, patience, found, plans);
  if (!host.signal?.aborted) reportOddities(context, found, plans, run.root);
}

async function workThrough(
  context: LoadContext,
  patience: Patience,
  found: Findings,
  plans: FilePlan[],
): Promise<void> {
  const { host, run, db, tally } = context;
  const files = run.root.begin('Files');
  const toRead: FilePlan[] = [];
  for (const plan of plans) {
    const { action, file, known, reason = '' } = plan;
    if (action === 'skip') tally.skip(reason);
    else if (action === 'failed') reportFailure(context, files, file.path, known?.state ?? '', reason);
    else if (action !== 'unchanged') toRead.push(plan);
    else {
      tally.files.unchanged++;
      files.emit('Diagnostic', `${file.path} has the size and times that it was loaded with.`);
      if (plan.kept) keep(context, files, file.path, plan.kept);
    }
  }
  const seenBefore = toRead.filter((plan) => plan.known).map((plan) => plan.file.path);
  const progress = await retry(patience, () => readFileProgress(db, seenBefore));
  const jobs = toRead.map((plan, index) => new Job(plan, index + 1, progress.get(plan.file.path), context, files));

  await loadFiles(context, files, jobs);
  await retireFiles(context, files, jobs, found);
  files.end(host.signal?.aborted ? 'canceled' : tally.clean ? 'success' : 'completed');
}
