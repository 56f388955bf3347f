// What `watch` and `schedule` share: starting a run, and speaking between runs.

import { EtlError, TransientError, UsageError } from '../core/errors.js';
import { LONGEST_TURN_MS } from '../core/retry.js';
import { inBlackoutNow, type LoadHost, type LoadRequest } from '../load/context.js';
import type { LoadResult } from '../load/observers/summary.js';
import type { EventName } from '../model/events.js';
import { announce } from '../runs/announce.js';
import { identityOf, NO_GUID } from '../runs/logging/identity.js';
import { RepeatSuppressor, runWarning, type Warning, type WarningKind } from '../runs/repeats.js';
import { checkLoadable, retryPolicyOf, type Settings } from '../settings/settings.js';
import type { OpenMode } from '../store/database.js';
import { withDatabase } from '../store/open.js';
import { loadAndPrune } from './load-and-prune.js';

export interface ServiceHost extends LoadHost {
  signal: AbortSignal;
  onRun(result: LoadResult, milliseconds: number): void;
}

export class Service {
  readonly suppressor = new RepeatSuppressor();
  /** How long the database is left to others before the next run. */
  private turn = 0;
  private mode: OpenMode = 'create';

  constructor(
    readonly name: 'watch' | 'schedule',
    readonly settings: Settings,
    readonly host: ServiceHost,
  ) {
    checkLoadable(settings);
    if (settings.dryRun) throw new UsageError(`--dry-run is not for ${name}. Try the same options with load.`);
  }

  get stopped(): boolean {
    return this.host.signal.aborted;
  }

  get inBlackout(): boolean {
    return inBlackoutNow(this.settings, this.host);
  }

  /** Creates the database the first time. If it vanishes later, it is waited for: its volume may be away. */
  async reachDatabase(wait = this.settings.wait): Promise<void> {
    const { settings, host } = this;
    await withDatabase(settings.db, this.mode, retryPolicyOf({ ...settings, wait }, host), async () => undefined);
    this.mode = 'write';
  }

  /**
   * A wrong password, file or log provider is an error now, while someone is looking. A database that is held or down is left to
   * the first run. Gives whether it was reached.
   */
  async start(): Promise<boolean> {
    await this.checkProviders();
    try {
      await this.reachDatabase(0);
      return true;
    } catch (error) {
      if (error instanceof TransientError) return false;
      throw error;
    }
  }

  private async checkProviders(): Promise<void> {
    const { settings, host } = this;
    if (settings.logging.providers.length === 0) return;
    const { Providers } = await import('../runs/providers/providers.js');
    const identity = identityOf(settings.name, NO_GUID);
    const providers = new Providers(settings.logging.providers, settings, host, identity, () => undefined);
    const failed = (await providers.validate()).filter(({ ok }) => !ok);
    await providers.close();
    if (failed.length > 0 && !this.stopped) throw new EtlError(failed.map(({ message }) => message).join(' '));
  }

  /** `undefined` when the run could not begin. */
  async run(settings: Settings, request?: LoadRequest): Promise<LoadResult | undefined> {
    const { host, suppressor } = this;
    const start = host.clock.now();
    suppressor.repeats = 0;
    // A log that failed between runs may work in this one.
    suppressor.sweep('log', () => true);
    try {
      const result = await loadAndPrune(settings, { ...host, suppressor, providersPassed: true }, request);
      const milliseconds = Math.max(0, host.clock.now() - start);
      if (settings.db.dialect === 'duckdb') this.turn = Math.min(milliseconds, LONGEST_TURN_MS);
      host.onRun(result, milliseconds);
      const ended = result.status === 'failed' || this.stopped ? [] : suppressor.sweep('log');
      for (const notice of ended) await this.tell('OnInformation', notice);
      return result;
    } catch (error) {
      await this.fail(error);
      return undefined;
    }
  }

  /** Sleeps, and after a run for at least as long as others need to get at the database. */
  async sleep(milliseconds: number): Promise<void> {
    const pause = Math.max(milliseconds, this.turn);
    this.turn = 0;
    await this.host.clock.sleep(pause, this.host.signal);
  }

  async fail(error: unknown): Promise<void> {
    if (!this.stopped) await this.update('run', [runWarning(error)]);
  }

  /** Takes these for all the problems of their kind that there are now. Tells of the new ones, and of those that ended. */
  async update(
    kind: WarningKind,
    problems: Omit<Warning, 'kind'>[],
    untried?: (subject: string) => boolean,
  ): Promise<void> {
    // A run may have noted one since the last sweep.
    this.suppressor.sweep(kind, () => true);
    for (const problem of problems) {
      if (!this.suppressor.note({ ...problem, kind })) continue;
      await this.tell(kind === 'silence' ? 'OnWatcherEventTimedOut' : 'OnWarning', problem.message);
    }
    for (const notice of this.suppressor.sweep(kind, untried)) await this.tell('OnInformation', notice);
  }

  tell(name: EventName, message: string): Promise<void> {
    return announce(this.settings, { ...this.host, suppressor: this.suppressor }, name, message);
  }
}
