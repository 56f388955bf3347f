import { describeError } from '../../core/errors.js';
import type { Host } from '../../core/host.js';
import { redact } from '../../core/secrets.js';
import type { LogProvider } from '../../model/log-provider.js';
import { spelled } from '../../settings/logging.js';
import type { ProviderSetup } from '../../settings/logging-setup.js';
import type { Settings } from '../../settings/settings.js';
import type { Database } from '../../store/database.js';
import { Channel, DEFAULT_TIMEOUT } from '../logging/channel.js';
import type { Identity } from '../logging/identity.js';
import { Router } from '../logging/router.js';

/** The process ends a few seconds after a signal, and the run's end must be in the catalog before that. */
const STOPPING_MS = 2000;
const PAUSE_MS = 100;
/** Longer, because each write to another database has to open it. */
const DATABASE_PAUSE_MS = 1000;

const WITHOUT_DATABASE = {
  json: () => import('./json.js'),
  text: () => import('./text.js'),
  xml: () => import('./xml.js'),
  profiler: () => import('./profiler.js'),
  eventlog: () => import('./eventlog.js'),
};

function labelOf(setup: ProviderSetup): string {
  // What a user's provider takes as its target may be a token.
  const what = redact(setup.module ?? spelled(setup));
  return `The log provider ${setup.name === undefined ? what : `"${setup.name}" (${what})`}`;
}

function sentence(error: unknown): string {
  return describeError(error).replace(/\.?$/, '.');
}

function usesOwnDatabase({ type, target }: ProviderSetup): boolean {
  return type === 'sql' && target === undefined;
}

/** The providers of one run. */
export class Providers {
  readonly sink: Router;
  private readonly channels = new Map<ProviderSetup, Channel>();
  private readonly threads: { dispose(): Promise<void> }[] = [];
  private db: Database | undefined;

  /** `onFailure` is called once for each provider that fails after it was opened. */
  constructor(
    setups: ProviderSetup[],
    private readonly settings: Settings,
    private readonly host: Host,
    identity: Identity,
    onFailure: (message: string) => void,
  ) {
    for (const setup of setups) {
      const isSql = setup.type === 'sql';
      const timeout = setup.timeout ?? DEFAULT_TIMEOUT + (isSql ? settings.wait : 0);
      const channel = new Channel({
        create: () => this.create({ ...setup, timeout }),
        timeout,
        // The run's own connection is used only between the run's transactions.
        pause: usesOwnDatabase(setup) ? undefined : isSql ? DATABASE_PAUSE_MS : PAUSE_MS,
        onFailure: (error) => onFailure(`${labelOf(setup)} failed, and gets no more entries: ${sentence(error)}`),
      });
      this.channels.set(setup, channel);
    }
    this.sink = new Router(settings.logging, identity, (setup, entry) => this.channels.get(setup)?.send(entry));
  }

  /** Checks each provider without creating its file or table. One that fails is not used any further. */
  async validate(): Promise<{ ok: boolean; message: string }[]> {
    const checks = [];
    for (const setup of [...this.channels.keys()]) {
      const problem = await this.attempt(setup, (channel) => channel.validate());
      checks.push({ ok: problem === undefined, message: problem ?? `${labelOf(setup)} is ready.` });
    }
    return checks;
  }

  /** Opens the providers that don't need the run's database. Returns a message for each that failed. */
  open(): Promise<string[]> {
    return this.openEach((setup) => !usesOwnDatabase(setup));
  }

  /** Opens the providers that write to the run's database. Returns a message for each that failed. */
  async attach(db: Database): Promise<string[]> {
    if (this.db) return [];
    this.db = db;
    return this.openEach(usesOwnDatabase);
  }

  /** Starts to deliver the queued entries, without waiting for that. */
  startDelivery(): void {
    for (const channel of this.channels.values()) channel.startDelivery();
  }

  drain(): Promise<void> {
    return this.waitForEach((channel) => channel.drain());
  }

  async close(): Promise<void> {
    await this.waitForEach((channel) => channel.close());
    await Promise.all(this.threads.splice(0).map((thread) => thread.dispose()));
  }

  private async openEach(chosen: (setup: ProviderSetup) => boolean): Promise<string[]> {
    const problems = [];
    for (const setup of [...this.channels.keys()].filter(chosen)) {
      problems.push(await this.attempt(setup, (channel) => channel.open()));
    }
    return problems.filter((problem) => problem !== undefined);
  }

  /** Waits for as long as the providers make progress, but only briefly once the run is told to stop. */
  private async waitForEach(work: (channel: Channel) => Promise<void>): Promise<void> {
    const { signal } = this.host;
    const channels = [...this.channels.values()];
    let timer: NodeJS.Timeout | undefined;
    const startCountdown = (): void => {
      timer = setTimeout(() => {
        for (const channel of channels) channel.giveUp();
      }, STOPPING_MS);
    };
    if (signal?.aborted) startCountdown();
    else signal?.addEventListener('abort', startCountdown);
    await Promise.all(channels.map(work));
    signal?.removeEventListener('abort', startCountdown);
    clearTimeout(timer);
  }

  private async attempt(setup: ProviderSetup, work: (channel: Channel) => Promise<void>): Promise<string | undefined> {
    const channel = this.channels.get(setup) as Channel;
    try {
      await work(channel);
      return undefined;
    } catch (error) {
      this.channels.delete(setup);
      await channel.close();
      return `${labelOf(setup)} can't be used: ${sentence(error)}`;
    }
  }

  private async create(setup: ProviderSetup): Promise<LogProvider> {
    const { type, target } = setup;
    if (type === 'sql') {
      const { sqlProvider } = await import('./sql.js');
      return sqlProvider(target ?? (() => this.db as Database), this.settings, this.host);
    }
    if (type === 'module') {
      const { ModuleProvider } = await import('./module.js');
      const provider = new ModuleProvider(setup.module as string, target);
      this.threads.push(provider);
      return provider;
    }
    return (await WITHOUT_DATABASE[type]()).default({ ...setup, target: target as string });
  }
}
