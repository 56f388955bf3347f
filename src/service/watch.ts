// `watch`: looks at the sources every `--interval`, and starts a run when there is something to do.
import { describeError } from '../core/errors.js';
import { counted } from '../core/text.js';
import { silentSources } from '../load/alert.js';
import { type FilePlan, planFiles } from '../load/plan.js';
import { goneFiles, isOutOfReach, noUsageLog } from '../load/survey.js';
import type { Settings } from '../settings/settings.js';
import { type Findings, findFiles } from '../source/find.js';
import { checkArchive, nearestExisting } from '../source/retire.js';
import { Backoff, LONGEST_PAUSE } from './backoff.js';
import { LedgerView } from './ledger-view.js';
import { Service, type ServiceHost } from './service.js';
import { Triage } from './triage.js';

/** Returns when the host's signal fires. Throws only at the start, for settings or a database that can't be used. */
export async function watch(settings: Settings, host: ServiceHost): Promise<void> {
  const service = new Service('watch', settings, host);
  const watcher = new Watcher(service, await service.start());
  const interval = settings.interval * 1000;
  if (host.stderr.terminal) {
    await service.tell('OnInformation', `Looking every ${settings.interval} s. Ctrl+C stops it.`);
  }
  while (!service.stopped) {
    const start = host.clock.now();
    if (!service.inBlackout) await watcher.pass();
    await service.sleep(Math.min(interval, interval - (host.clock.now() - start)));
  }
}

class Watcher {
  private readonly triage: Triage;
  private readonly ledger: LedgerView;
  private readonly startTime: number;
  private passes = 0;
  private searched = false;
  /** Present while the last try failed. */
  private failing: Backoff | undefined;

  constructor(
    private readonly service: Service,
    private reached: boolean,
  ) {
    const { settings, host } = service;
    this.triage = new Triage(settings);
    this.ledger = new LedgerView(settings, host);
    this.startTime = host.clock.now();
  }

  async pass(): Promise<void> {
    const { service } = this;
    this.passes++;
    if (this.failing?.allows(this.passes) === false) return;
    const worked = await this.work().catch((error: unknown) => service.fail(error));
    if (service.stopped) return;
    if (worked) {
      this.failing = undefined;
      return service.update('run', []);
    }
    this.reached = false;
    this.failing ??= new Backoff(Math.floor(LONGEST_PAUSE.probe / service.settings.interval));
    this.failing.tried(this.passes);
  }

  /** False when the run failed, and has said why. */
  private async work(): Promise<boolean> {
    const { service, ledger, triage } = this;
    const { host } = service;
    // While the database can't be written, this fails in place of a run.
    if (!this.reached) await service.reachDatabase();
    this.reached = true;

    const { settings, archive } = await this.checkArchive();
    const found = await findFiles(settings.sources, archive, host.signal);
    const seenAt = host.clock.now();
    if (service.stopped) return true;
    const problems = found.problems.map(({ path, message }) => ({ subject: path, message }));
    await service.update('place', problems);
    if (found.reached.size === 0) return true;

    const situation = { ...(await ledger.current()).situation, settings, archive };
    const plans = planFiles(found.files, situation);
    const chosen = await triage.choose(plans, seenAt, () => service.stopped || service.inBlackout);
    const gone = goneFiles(found, situation).filter(({ state }) => state !== 'skipped');
    if (service.stopped || service.inBlackout) return true;

    const [first] = [...chosen.map((plan) => plan.file), ...gone];
    if (first) {
      const news = `${counted(chosen.length + gone.length, 'file')} to look at, starting with ${first.path}.`;
      const amend = (fresh: FilePlan[]): void => triage.amend(fresh);
      const result = await service.run(settings, { news, amend });
      ledger.forget();
      if (!result || result.status === 'failed') return false;
      if (result.status === 'canceled' || result.cutShort) return true;
      triage.ran();
    } else if (!this.searched && triage.allForeign(plans)) {
      await service.update('notice', [noUsageLog(found)]);
    }
    this.searched = true;
    await this.alert(found);
    return true;
  }

  /** While the archive is out of reach, loading goes on and the files stay. */
  private async checkArchive(): Promise<{ settings: Settings; archive: string | undefined }> {
    const { service } = this;
    const { settings } = service;
    const { archive: subject, retirement, sources } = settings;
    if (subject === undefined) return { settings, archive: undefined };
    const used = retirement === 'archive' && sources.some(({ retire }) => retire);
    const failure = used && (await checkArchive(subject).then(() => undefined, describeError));
    const message = `${failure} Loading goes on, and the files stay where they are.`;
    await service.update('archive', failure ? [{ subject, message }] : []);
    const archive = (await nearestExisting(subject).catch(() => undefined))?.[1];
    return { settings: failure ? { ...settings, retirement: undefined } : settings, archive };
  }

  private async alert(found: Findings): Promise<void> {
    const { settings, host } = this.service;
    const period = settings.alertAfter;
    const arrivals = period === undefined ? undefined : (await this.ledger.current()).arrivals;
    if (period === undefined || !arrivals) return;
    const silent = silentSources(found, arrivals, { period, now: host.clock.now(), lookingSince: this.startTime });
    await this.service.update('silence', silent, (path) => isOutOfReach(found, path));
  }
}
