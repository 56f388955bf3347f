import type { LogEntry, LogProvider } from '../../model/log-provider.js';

/** A provider that falls further behind has failed. */
export const MOST_WAITING = 500_000;
/** Seconds that one call may take. Starting up gets this long even where less is set. */
export const DEFAULT_TIMEOUT = 15;
const ENTRIES_PER_FLUSH = 5000;

export interface ChannelOptions {
  create(): Promise<LogProvider>;
  /** Seconds that one call may take. They are real ones: a test's clock would run out at once. */
  timeout: number;
  /** Milliseconds for which entries gather. Without it, they wait for `nudge` or `drain`. */
  pause: number | undefined;
  /** Called once, for a failure after `open`. */
  onFailure(error: unknown): void;
}

/** The queue in front of one provider. A run never waits for it before its end, and nothing in it can throw there. */
export class Channel {
  private provider: LogProvider | undefined;
  private state: 'new' | 'open' | 'over' = 'new';
  private mustClose = false;
  private waiting: LogEntry[] = [];
  private draining: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** Ends the wait for the call in hand. */
  private interrupt: ((error: unknown) => void) | undefined;

  constructor(private readonly options: ChannelOptions) {}

  /** Throws what the provider does. */
  async validate(): Promise<void> {
    this.provider = await this.limited(this.options.create, this.startTimeout);
    await this.limited(() => this.provider?.validate?.(), this.startTimeout);
  }

  /** Throws what the provider does. */
  async open(): Promise<void> {
    this.mustClose = true;
    await this.limited(() => this.provider?.open?.(), this.startTimeout);
    this.state = 'open';
  }

  /** Entries from before `open` are kept for it. */
  send(entry: LogEntry): void {
    if (this.state === 'over') return;
    if (this.waiting.push(entry) > MOST_WAITING) this.fail(new Error(`it is ${MOST_WAITING} entries behind`));
    else this.schedule();
  }

  get isBusy(): boolean {
    return this.draining !== undefined || (this.state === 'open' && this.waiting.length > 0);
  }

  /** Starts to hand over what waits. */
  nudge(): void {
    if (this.isBusy) void this.deliverOnce();
  }

  /** For a run that was told to stop and has waited long enough. */
  giveUp(): void {
    if (this.interrupt || this.isBusy) this.fail(new Error('the run had to stop'));
  }

  /** Hands over all that waits. */
  async drain(): Promise<void> {
    while (this.isBusy) await this.deliverOnce();
  }

  async close(): Promise<void> {
    await this.drain();
    clearTimeout(this.timer);
    // One that has failed is not waited for a second time.
    const seconds = this.state === 'open' ? this.options.timeout : Math.min(this.options.timeout, 1);
    try {
      if (this.mustClose) await this.limited(() => this.provider?.close?.(), seconds);
    } catch (error) {
      if (this.state === 'open') this.fail(error);
    }
    this.mustClose = false;
    this.state = 'over';
    this.waiting = [];
  }

  private fail(error: unknown): void {
    if (this.state === 'over') return;
    this.state = 'over';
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
      this.nudge();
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
        if (pending !== undefined) await this.limited(() => pending);
        if (done % ENTRIES_PER_FLUSH === 0 || done === entries.length) await this.limited(() => provider.flush?.());
      }
    } catch (error) {
      this.fail(error);
    }
  }

  private async limited<T>(call: () => T, seconds = this.options.timeout): Promise<Awaited<T>> {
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
