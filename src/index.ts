// The library. Everything that this file exports is documented in docs/reference/library.md.
import type { DateOrder } from './core/day.js';
import { EtlError } from './core/errors.js';
import { processHost } from './core/host.js';
import type { IisHit } from './formats/iis/hit.js';
import type { Hit } from './formats/wss/hit.js';
import type { Progress } from './load/observers/progress.js';
import { type Summary, summaryOf } from './load/observers/summary.js';
import { type RejectedRecord, readPages } from './maintain/read-file.js';
import { loadAndPrune } from './service/load-and-prune.js';
import type { Options } from './settings/schema.js';
import { resolveSettings } from './settings/settings.js';

export { EtlError, UsageError } from './core/errors.js';
export type { EventName, LogEntry, LogProvider, LogProviderFactory, LogProviderOptions } from './model/log-provider.js';
export type { Hit, IisHit, Progress, RejectedRecord, Summary };

/** The options of `moss-etl load`, in camel case. */
export interface LoadOptions extends Omit<Options, 'sources'> {
  /** Folders or files. Without them, those of `config`. */
  sources?: (string | { path: string; server?: string; iis?: boolean; host?: string })[];
  /** A settings file. */
  config?: string;
  /** Stops the run after the batch in hand, with the status `canceled`. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

/** Runs one load. Throws a `UsageError` for wrong options, and an `EtlError` when the run could not finish. */
export async function load({ signal, onProgress, ...options }: LoadOptions): Promise<Summary> {
  const result = await loadAndPrune(await resolveSettings(options), { ...processHost(signal), onProgress });
  if (result.error) throw result.error;
  return summaryOf(result);
}

export interface ReadOptions {
  /** The day, for a file that is in no dated folder. */
  date?: string;
  dateOrder?: DateOrder;
  encoding?: string;
  /** Called for each record that gives no hit. Without it, a file's first one is a process warning. */
  onRejection?(rejection: RejectedRecord, path: string): void;
}

/** Streams the hits of one file, or of each log in a zip, with no database. Those of an IIS log are `IisHit`s. */
export async function* readHits<Kind extends Hit | IisHit = Hit>(
  path: string,
  { onRejection, ...options }: ReadOptions = {},
): AsyncGenerator<Kind> {
  const settings = await resolveSettings(options, {});
  let warned = false;
  const warnOnce = ({ file_offset, message }: RejectedRecord, from: string): void => {
    if (!warned) process.emitWarning(`${from}, offset ${file_offset}: ${message} Pass onRejection to hear of each.`);
    warned = true;
  };
  for await (const { path: from, rows, undated } of readPages(path, settings, onRejection ?? warnOnce)) {
    if (undated) throw new EtlError(`${from} has no day. ${undated}`);
    yield* rows as Kind[];
  }
}
