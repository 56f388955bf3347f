// One load: validate, find, then for each file identify, decode and commit, and at last retire.
import { once } from 'node:events';
import { EtlError, TransientError } from '../core/errors.js';
import { type RetryPolicy, retry } from '../core/retry.js';
import { counted } from '../core/text.js';
import { readFileProgress } from '../ledger/files.js';
import type { Result } from '../model/events.js';
import { report, reportEndings, reportingOnce, runWarning } from '../runs/repeats.js';
import { Run } from '../runs/run.js';
import { checkLoadable, retryPolicyOf, type Settings } from '../settings/settings.js';
import { type Findings, findFiles } from '../source/find.js';
import type { Database } from '../store/database.js';
import { openDatabase, openForDryRun } from '../store/open.js';
import { readArrivals, silentSources } from './alert.js';
import { checkPaths } from './check-paths.js';
import type { LoadContext, LoadHost } from './context.js';
import { Job, reportFailure } from './job.js';
import { loadFiles } from './load-files.js';
import { type FilePlan, isDue, KEPT, planFiles } from './plan.js';
import { keep, retireFiles } from './retire-files.js';
import { type LoadResult, type Summary, Tally } from './summary.js';
import { isOutOfReach, noteGoneFiles, readSituation, reportFindings, reportOddities } from './survey.js';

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
  const { suppressor } = host;
  if (suppressor) run.root.filter = reportingOnce(suppressor, run.logFailures);
  // A service takes turns with others all day, so only a wait that runs out is a problem.
  const onWait = (error: Error): void =>
    run.root.emit(suppressor ? 'Diagnostic' : 'OnWarning', `${error.message} Waiting up to ${settings.wait} s.`);
  const policy = { ...retryPolicyOf(settings, host), onWait };
  const onAbort = (): void => run.root.emit('OnQueryCancel', 'Stopping after the batch in hand.', { notice: true });
  host.signal?.addEventListener('abort', onAbort);

  let db: Database | undefined;
  let failure: Error | undefined;
  try {
    if (host.watcher) run.root.emit('OnWatcherEventOccurred', host.watcher.news);
    run.root.emit('OnPreValidate', '');
    const paths = run.refusal ?? (await unlessGivenUp(host, checkPaths(settings)).catch((error: Error) => error));
    // A run that can't start is still worth a row in a database that exists, but is no reason to create one.
    if (paths instanceof Error) db = await openIfAtHand(settings, policy);
    else
      db = await (settings.dryRun ? openForDryRun(settings.db, policy) : openDatabase(settings.db, 'create', policy));
    const opened = db;
    if (opened && !settings.dryRun) await retry(policy, () => run.record(opened));
    if (paths instanceof Error || !db) throw paths;
    run.root.emit('OnPostValidate', '');
    const context = { settings, host, run, db, archive: paths.archive, tally, limits: {} };
    await unlessGivenUp(host, perform(context, policy));
  } catch (error) {
    // Waiting for the database ends with its error when a signal comes.
    if (!(host.signal?.aborted && error instanceof TransientError)) {
      failure = error instanceof Error ? error : new Error(String(error));
      report(suppressor, run.root, 'OnError', runWarning(error));
    }
  }
  host.signal?.removeEventListener('abort', onAbort);
  if (!host.signal?.aborted) reportEndings(suppressor, run.root, 'run');
  if (suppressor?.repeats) {
    run.root.emit('OnInformation', `Not reported again: ${counted(suppressor.repeats, 'problem')} of earlier runs.`);
  }

  const result = failure ? 'failure' : host.signal?.aborted ? 'canceled' : tally.clean ? 'success' : 'completed';
  const hits = counted(tally.rows.inserted, 'hit');
  const outcome = (final: Result): string =>
    settings.dryRun ? `Dry run ${STATUS[final]}: ${hits} to load.` : `Load ${STATUS[final]}: ${hits} inserted.`;
  const final = await run.end(result, outcome);
  failure ??= run.checkpointFailure;
  const loaded = tally.result(run.id || null, STATUS[final], failure);
  try {
    if (!db || !settings.retain || failure || host.signal?.aborted) return loaded;
    return await (await import('./retention.js')).retain(settings.retain, db, settings, host, loaded);
  } finally {
    await db?.close();
  }
}

/** What `work` still does after that is as safe to lose as after a kill. */
async function unlessGivenUp<T>({ giveUp }: LoadHost, work: Promise<T>): Promise<T> {
  if (!giveUp) return work;
  const done = new AbortController();
  const givenUp = once(giveUp, 'abort', { signal: done.signal }).then(() => {
    throw new TransientError('A disk or the database did not answer.');
  });
  return Promise.race([work, givenUp]).finally(() => done.abort());
}

async function openIfAtHand({ db, dryRun }: Settings, policy: RetryPolicy): Promise<Database | undefined> {
  return dryRun ? undefined : openDatabase(db, 'write', { ...policy, waitSeconds: 0 }).catch(() => undefined);
}

async function perform(context: LoadContext, policy: RetryPolicy): Promise<void> {
  const { settings, host, run, db, archive, tally } = context;
  const find = run.root.begin('Find');
  const [found, situation] = await Promise.all([
    findFiles(settings.sources, archive, host.signal),
    retry(policy, () => readSituation(db, settings, archive, host.clock.now())),
  ]);
  // A search that was cut short would make every file that it missed look gone.
  if (host.signal?.aborted) return;
  if (found.reached.size === 0) throw new EtlError(found.problems[0].message);
  context.limits = situation.limits;
  const plans = planFiles(found.files, situation);
  host.watcher?.amend(plans);
  tally.files.found = plans.length;
  reportFindings(context, found, find);
  await retry(policy, () => noteGoneFiles(context, found, situation));
  find.emit('OnInformation', `Found ${counted(plans.length, '.log file')}.`);
  find.end(found.problems.length > 0 ? 'completed' : 'success');

  await workThrough(context, policy, found, plans);
  if (host.signal?.aborted || tally.cutShort) return;
  reportOddities(context, found, plans, run.root);
  await retry(policy, () => alert(context, found));
}

async function alert({ settings, host, run, db, tally }: LoadContext, found: Findings): Promise<void> {
  const period = settings.alertAfter;
  // A dry run's new hits are not in the ledger, and `watch` keeps this time between its runs.
  if (period === undefined || settings.dryRun || host.watcher) return;
  const arrivals = await readArrivals(db, settings.sources);
  for (const warning of silentSources(found, arrivals, { period, now: host.clock.now() })) {
    report(host.suppressor, run.root, 'OnWarning', warning, { context: { path: warning.subject } });
    tally.problems++;
  }
  reportEndings(host.suppressor, run.root, 'silence', (path) => isOutOfReach(found, path));
}

async function workThrough(
  context: LoadContext,
  policy: RetryPolicy,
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
    else if (isDue(plan)) toRead.push(plan);
    else {
      tally.files.unchanged++;
      files.emit('Diagnostic', `${file.path} has the size and times that it was loaded with.`);
      if (plan.kept) keep(context, files, file.path, plan.kept);
    }
  }
  const seenBefore = toRead.filter((plan) => plan.known).map((plan) => plan.file.path);
  const progress = await retry(policy, () => readFileProgress(db, seenBefore));
  const jobs = toRead.map((plan, index) => new Job(plan, index + 1, progress.get(plan.file.path), context, files));
  for (const job of jobs) job.seenAt = job.plan.seenAt ?? job.seenAt;

  await loadFiles(context, files, jobs);
  await retireFiles(context, files, jobs, found);
  const finished = jobs.every((job) => job.outcome) && !tally.kept[KEPT.unreached];
  tally.cutShort = !finished && !host.signal?.aborted;
  if (finished && host.suppressor) {
    const putOff = new Set(plans.filter((plan) => plan.putOff).map((plan) => plan.file.path));
    reportEndings(host.suppressor, files, 'file', (path) => putOff.has(path) || isOutOfReach(found, path));
  }
  files.end(host.signal?.aborted ? 'canceled' : tally.clean ? 'success' : 'completed');
}
