// What a service has reported and is still so. A problem is told when it begins or changes, and when it ends.
import { describeError, TransientError } from '../core/errors.js';
import type { EventDetails } from '../logging/events.js';
import type { EventFilter, Step } from '../logging/step.js';

/** What is said when a problem of each kind ends. */
const ENDINGS = {
  run: () => 'Loading works again.',
  place: (path) => `${path} is in reach again.`,
  archive: (path) => `The archive ${path} can be used again.`,
  file: (path) => `The problem with ${path} is over.`,
  silence: (path) => `${path} brings new hits again.`,
  prune: () => 'Pruning works again.',
  log: () => 'A log that had failed is written again.',
  oddity: () => undefined,
} satisfies Record<string, (subject: string) => string | undefined>;
export type TroubleKind = keyof typeof ENDINGS;

export interface Trouble {
  kind: TroubleKind;
  /** The path that it is about, or another name that stays the same while it lasts. */
  subject: string;
  message: string;
  /** What must change for it to be news again. By default, the message. */
  gist?: string;
}

/** How many problems of earlier runs a run stores in the catalog, beside the one that made it fail. */
const MOST_STORED_AGAIN = 5;

/** A driver words one outage in several ways. */
export function runTrouble(error: unknown): Trouble {
  const gist = error instanceof TransientError ? 'outage' : undefined;
  return { kind: 'run', subject: '', message: describeError(error), gist };
}

/** A provider that fails in one run, and can't be opened in the next, has one problem. */
export function logTrouble(message: string): Trouble {
  const subject = /^(.*?) (?:failed, and gets|can't be used:)/s.exec(message)?.[1] ?? 'catalog';
  return { kind: 'log', subject, message, gist: subject };
}

export class Troubles {
  /** How many problems the current run has not reported again. */
  repeats = 0;
  private readonly standing = new Map<string, Trouble & { seen: boolean }>();

  /** Whether it is news. Another count, time or process number does not make it so. */
  note(trouble: Trouble): boolean {
    const key = `${trouble.kind} ${trouble.subject}`;
    const message = trouble.gist ?? trouble.message.replace(/\d+/g, '0');
    const news = this.standing.get(key)?.message !== message;
    this.standing.set(key, { ...trouble, message, seen: true });
    return news;
  }

  subjects(kind: TroubleKind): string[] {
    return [...this.standing.values()].filter((trouble) => trouble.kind === kind).map(({ subject }) => subject);
  }

  /** Ends the problems of a kind that were not noted since its last sweep, and gives the notices of that. */
  sweep(kind: TroubleKind, untried: (subject: string) => boolean = () => false): string[] {
    const notices: string[] = [];
    for (const [key, trouble] of this.standing) {
      if (trouble.kind !== kind) continue;
      if (!trouble.seen && !untried(trouble.subject)) {
        this.standing.delete(key);
        const notice = ENDINGS[kind](trouble.subject);
        if (notice) notices.push(notice);
      }
      trouble.seen = false;
    }
    return notices;
  }
}

/** Logs a problem in a run. One that the service has reported before is left to `repeat`. */
export function report(
  troubles: Troubles | undefined,
  step: Step,
  name: 'OnError' | 'OnWarning',
  trouble: Trouble,
  details?: EventDetails,
): boolean {
  const news = !troubles || troubles.note(trouble);
  if (news) step.emit(name, trouble.message, details);
  else repeat(troubles, step, name, trouble, details);
  return news;
}

/** The console and the providers show it only at the level `verbose`. The catalog must say what is wrong in each run. */
function repeat(
  troubles: Troubles,
  step: Step,
  name: 'OnError' | 'OnWarning',
  { kind, message }: Trouble,
  details?: EventDetails,
): void {
  const stored = kind !== 'oddity' && (++troubles.repeats <= MOST_STORED_AGAIN || kind === 'run');
  step.emit('Diagnostic', message, { ...details, storedAs: stored ? name : undefined });
}

export function reportEndings(
  troubles: Troubles | undefined,
  step: Step,
  ...sweep: Parameters<Troubles['sweep']>
): void {
  for (const notice of troubles?.sweep(...sweep) ?? []) step.emit('OnInformation', notice, { notice: true });
}

/** Does what `report` does for errors about whole files and log providers, which are raised by code that knows only its run. */
export function reportingOnce(troubles: Troubles, logFailures: string[]): EventFilter {
  const troubleOf = (
    step: Step,
    message: string,
    { path, file_offset }: EventDetails['context'] = {},
  ): Trouble | undefined => {
    if (logFailures.includes(message)) return logTrouble(message);
    const aboutFile = step.name !== 'Find' && path !== undefined && file_offset === undefined;
    return aboutFile ? { kind: 'file', subject: String(path), message } : undefined;
  };
  const repeating = new WeakSet<Step>();
  return (step, name, message, details) => {
    if (name === 'OnTaskFailed' && repeating.has(step)) return undefined;
    const trouble = name === 'OnError' ? troubleOf(step, message, details?.context) : undefined;
    if (!trouble || troubles.note(trouble)) return name;
    repeat(troubles, step, 'OnError', trouble, details);
    repeating.add(step);
    return undefined;
  };
}
