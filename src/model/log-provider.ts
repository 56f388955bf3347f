// The interface of a log provider. The built-in ones use nothing else.
import type { EventName } from './events.js';

export type { EventName };

/** One event, with the columns of SSIS's `sysssislog`. A field that the settings leave out is empty text. */
export interface LogEntry {
  event: EventName;
  computer: string;
  operator: string;
  /** The step's name. For the run itself, `--name`. */
  source: string;
  /** A GUID that stays the same for this step under this `--name`. */
  sourceid: string;
  /** The run's GUID. */
  executionid: string;
  starttime: Date;
  /** As in SSIS, the same instant as `starttime`. */
  endtime: Date;
  /** At the end of a step or run: 0 success, 1 failure, 2 finished with problems, 3 canceled. For progress, percent. */
  datacode: number;
  /** In hex. No event carries bytes, so it is `0x`. */
  databytes: string;
  message: string;
}

/** One is made for each run. Its methods are called one at a time, and each may be async. */
export interface LogProvider {
  /** Throws if logging can't work. It must create and change nothing. */
  validate?(): unknown;
  open?(): unknown;
  log(entry: LogEntry): unknown;
  /** Called after each burst of entries, for a provider that writes in bulk. */
  flush?(): unknown;
  /** Called once at the end if `open` was, also after a failure. */
  close?(): unknown;
}

export interface LogProviderOptions {
  /** What followed the `=` in `--log`, or `target` in the settings. */
  target: string | undefined;
}

/** The default export of a provider's module. */
export type LogProviderFactory<Options = LogProviderOptions> = (options: Options) => LogProvider | Promise<LogProvider>;
