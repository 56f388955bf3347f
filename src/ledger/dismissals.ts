// What giving up a file means, and the patterns that give up later files too.
import type { FileRow } from '../model/file.js';
import type { Reason, ReasonCode } from '../model/reasons.js';
import type { DismissedPattern } from '../store/queries/dismissals.js';

/** A file that is refused for one of these is a log whose hits could not be read. Giving it up does not bring them back. */
export const LOSSES: readonly ReasonCode[] = [
  'destroyed',
  'iis-no-header',
  'iis-no-time',
  'iis-advanced-logging',
  'repeats-some-hits',
  'repeats-itself',
  'future-hits',
  'unproven',
  'unreadable',
  'stopped',
  'archive-damaged',
  'dismissed-loss',
];
/** Such a log is lost when it is dismissed, but not when it leaves its path: to rename it or its folder is how it is mended. */
const MISNAMED: readonly ReasonCode[] = [
  'no-day',
  'uncertain-day',
  'ambiguous-day',
  'future-day',
  'uncertain-midnight',
  'renamed',
];

/** The reason that a file gets in place of `refusal`. With `noLoss`, a person has said that none of its hits is missing. */
export function dismissalOf(
  refusal: ReasonCode | null | undefined,
  note: string,
  noLoss: boolean,
): Required<Omit<Reason, 'other'>> {
  return {
    code: !noLoss && refusal && [...LOSSES, ...MISNAMED].includes(refusal) ? 'dismissed-loss' : 'dismissed',
    text: note,
  };
}

const WILDCARDS: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' };

/** Letter case and the kind of slash don't matter. Brackets and braces are plain text, since folders have them in their names. */
export function matchesPattern(path: string, pattern: string): boolean {
  const source = pattern
    .replaceAll('\\', '/')
    .replace(/\*{2,}\/?|[*?]|[.+^${}()|[\]]/g, (token) => WILDCARDS[token.replace(/\*{2,}/, '**')] ?? `\\${token}`);
  return new RegExp(`^${source}$`, 'is').test(path.replaceAll('\\', '/'));
}

/** The row of a file that a load has just read, dismissed if it was refused and a pattern covers it. */
export function withPatterns(row: FileRow, patterns: DismissedPattern[]): FileRow {
  if (row.state !== 'set aside' && row.state !== 'failed') return row;
  const covering = patterns.find(({ pattern }) => matchesPattern(row.path, pattern));
  if (!covering) return row;
  return { ...row, state: 'dismissed', reason: dismissalOf(row.reason?.code, covering.reason, covering.no_loss) };
}
