// A user's provider runs in a thread of its own. There, an endless loop, a stray exception or a timer that is left
// running can neither stop the load nor keep the process alive.
import { access } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import type { LogEntry, LogProvider } from '../../model/log-provider.js';

/** How long a thread may take to end by itself, so that writes which nobody awaited can finish. */
const GRACE_MS = 1000;

const THREAD = `
import('node:worker_threads').then(({ parentPort, workerData }) => {
  let provider;
  async function create() {
    const { default: factory } = await import(workerData.url);
    if (typeof factory !== 'function') throw new Error('its default export is not a function');
    provider = await factory({ target: workerData.target });
    if (typeof provider?.log !== 'function') throw new Error('its default export returns no log function');
  }
  parentPort.on('message', async ({ method, args }) => {
    if (method === 'end') return parentPort.close();
    try {
      await (method === 'create' ? create() : provider[method]?.(...args));
      parentPort.postMessage(null);
    } catch (error) {
      parentPort.postMessage({ message: String(error?.message ?? error), code: String(error?.code) });
    }
  });
});`;

export class ModuleProvider implements LogProvider {
  private worker: Worker | undefined;
  private ended: Promise<unknown> | undefined;
  private broken: Error | undefined;
  /** Set while a call is unanswered. */
  private answer: ((error: Error | undefined) => void) | undefined;

  constructor(
    private readonly path: string,
    private readonly target: string | undefined,
  ) {}

  async validate(): Promise<void> {
    await access(this.path);
    const worker = new Worker(THREAD, {
      eval: true,
      workerData: { url: pathToFileURL(this.path).href, target: this.target },
    });
    const breakOff = (error: unknown): void => {
      this.broken ??= error instanceof Error ? error : new Error(String(error));
      this.answer?.(this.broken);
    };
    worker.on('message', (failure) => this.answer?.(failure ? Object.assign(new Error(), failure) : undefined));
    worker.on('error', breakOff).on('exit', () => breakOff(new Error('it ended its thread')));
    this.ended = new Promise((resolve) => worker.on('exit', resolve));
    this.worker = worker;
    await this.call('create');
    await this.call('validate');
  }

  open(): Promise<void> {
    return this.call('open');
  }

  log(entry: LogEntry): Promise<void> {
    return this.call('log', entry);
  }

  flush(): Promise<void> {
    return this.call('flush');
  }

  close(): Promise<void> {
    return this.call('close');
  }

  /** Ends the thread, whatever state it is in. */
  async dispose(): Promise<void> {
    const { worker } = this;
    if (!worker) return;
    worker.postMessage({ method: 'end' });
    let timer: NodeJS.Timeout | undefined;
    const grace = new Promise((resolve) => {
      timer = setTimeout(resolve, this.answer ? 0 : GRACE_MS);
    });
    await Promise.race([this.ended, grace]);
    clearTimeout(timer);
    void worker.terminate();
  }

  private call(method: string, ...args: unknown[]): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.broken) return reject(this.broken);
      this.answer = (error) => {
        this.answer = undefined;
        if (error) reject(error);
        else resolve();
      };
      this.worker?.postMessage({ method, args });
    });
  }
}
