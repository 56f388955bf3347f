import type { LogEntry, LogProvider } from '../../model/log-provider.js';

/** A provider with more entries than this in its queue counts as failed. */
export const MOST_WAITING = 500_000;
/** Seconds that one call may take. Validating and opening get at least this long, even if the user sets less. */
export const DEFAULT_TIMEOUT = 15;
const ENTRIES_PER_FLUSH = 5000;

export interface ChannelOptions {
  create(): Promise<LogProvider>;
  /** Seconds that one call may take. They are measured on the system's clock, since a test's clock never waits. */
  timeout: number;
  /** Milliseconds to collect entries before delivering them. Without it, they wait for `startDelivery` or `drain`. */
  pause: number | undefined;
  /** Called once, for a failure after `open`. */
  onFailure(error: unknown): void;
}

/** The queue in front of one provider. A run waits for it only at its end, and a provider's error never reaches the run's code. */
export class Channel {
  private provider: LogProvider | undefined;
  private state: 'new' | 'open' | 'closed' = 'new';
  private mustClose = false;
  private waiting: LogEntry[] = [];
  private draining: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** Stops waiting for the provider's current call. */
  private interrupt: ((error: unknown) => void) | undefined;

  constructor(private readonly options: ChannelOptions) {}

  /** Passes on the provider's error. */
  async validate(): Promise<void> {
    this.provider = await this.withTimeout(this.options.create, this.startTimeout);
    await this.withTimeout(() => this.provider?.validate?.(), this.startTimeout);
  }

  /** Passes on the provider's error. */
  async open(): Promise<void> {
    this.mustClose = true;
    await this.withTimeout(() => this.provider?.open?.(), this.startTimeout);
    this.state = 'open';
  }

  /** Entries that are sent before `open` stay in the queue until then. */
  send(entry: LogEntry): void {
    if (this.state === 'closed') return;
    if (this.waiting.push(entry) > MOST_WAITING) this.fail(new Error(`it is ${MOST_WAITING} entries behind`));
    else this.schedule();
  }

  get isBusy(): boolean {
    return this.draining !== undefined || (this.state === 'open' && this.waiting.length > 0);
  }

  /** Starts to deliver the queued entries, without waiting for that. */
  startDelivery(): void {
    if (this.isBusy) void this.deliverOnce();
  }

  /** For a run that was told to stop and has waited long enough. */
  giveUp(): void {
    if (this.interrupt || this.isBusy) this.fail(new Error('the run had to stop'));
  }

  /** Delivers every queued entry. */
  async drain(): Promise<void> {
    while (this.isBusy) await this.deliverOnce();
  }

  async close(): Promise<void> {
    await this.drain();
    clearTimeout(this.timer);
    // A provider that has failed gets only a second to close.
    const seconds = this.state === 'open' ? this.options.timeout : Math.min(this.options.timeout, 1);
    try {
      if (this.mustClose) await this.withTimeout(() => this.provider?.close?.(), seconds);
    } catch (error) {
      if (this.state === 'open') this.fail(error);
    }
    this.mustClose = false;
    this.state = 'closed';
    this.waiting = [];
  }

  private fail(error: unknown): void {
    if (this.state === 'closed') return;
    this.state = 'closed';
    this.waiting = [];
    this.interrupt?.(error);
    this.options.onFailure(error);
  }

  private get startTimeout(): number {
    return Math.max(this.options.timeout, DEFAULT_TIMEOUT);
  }

  private schedule(): void {
    const { pause } = this.options;
    if (pause === undefined || this.timer || this.draining || this.state !== 'open') return;
    this.timer = setTimeout(() => {
      this.timer = undefined;
      this.startDelivery();
    }, pause);
  }

  private deliverOnce(): Promise<void> {
    this.draining ??= this.deliver(this.waiting.splice(0)).then(() => {
      this.draining = undefined;
      if (this.waiting.length > 0) this.schedule();
    });
    return this.draining;
  }

  private async deliver(entries: LogEntry[]): Promise<void> {
    const provider = this.provider as LogProvider;
    try {
      for (let done = 1; done <= entries.length && this.state === 'open'; done++) {
        const pending = provider.log(entries[done - 1]);
        if (pending !== undefined) await this.withTimeout(() => pending);
        if (done % ENTRIES_PER_FLUSH === 0 || done === entries.length) await this.withTimeout(() => provider.flush?.());
      }
    } catch (error) {
      this.fail(error);
    }
  }

  private async withTimeout<T>(call: () => T, seconds = this.options.timeout): Promise<Awaited<T>> {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_resolve, reject) => {
      this.interrupt = reject;
      timer = setTimeout(() => reject(new Error(`it gave no answer in ${seconds} s`)), seconds * 1000);
    });
    try {
      return await Promise.race([call(), late]);
    } finally {
      this.interrupt = undefined;
      clearTimeout(timer);
    }
  }
}
