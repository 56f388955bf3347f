import type { Day } from '../../core/day.js';
import { grouped } from '../../core/text.js';
import type { Observations } from '../../ledger/row-check.js';

/** `differs` fails the check. `changed` was done on purpose. `unchecked` is neither proven nor disproven. */
export type FindingResult = 'differs' | 'changed' | 'unchecked';

/** Each kind of finding, with the words that come before its count. */
const KINDS = {
  missing: ['differs', 'rows missing from UsageLog'],
  edited: ['differs', 'rows edited'],
  doubled: ['differs', 'extra copies of a row'],
  added: ['differs', 'rows that no load put there'],
  stray: ['differs', 'rows of a log that the ledger does not have'],
  ledger: ['differs', "the ledger's counts disagree with its own entries"],
  fields: ['differs', 'records that differ from their rows'],
  'not loaded': ['differs', 'records that the table does not have'],
  unreadable: ['differs', 'not compared'],
  archive: ['differs', 'not compared'],
  altered: ['changed', 'rows fixed by a person, or patched or cut under "ignore"'],
  legacy: ['unchecked', 'rows with no file_id, as the SSIS package loaded them'],
  open: ['unchecked', 'open rejections'],
  ignored: ['unchecked', 'ignored rejections'],
  dismissed: ['unchecked', 'dismissed rejections'],
  'dismissed file': ['unchecked', 'dismissed'],
  pruned: ['unchecked', 'records whose rows are pruned'],
  rejected: ['unchecked', 'records that were rejected, and have no row'],
  damaged: ['unchecked', 'stretches that hold no whole record'],
  encoding: ['unchecked', 'records whose text was loaded under another --encoding'],
  flags: ['unchecked', 'records whose flags are not those of the copy that was loaded'],
  skipped: ['unchecked', 'not compared'],
} as const satisfies Record<string, [FindingResult, string]>;
export type FindingKind = keyof typeof KINDS;

/** The log or file that a finding is about. */
export interface Subject {
  file_id: number | null;
  day: Day | null;
  path: string | null;
}

export interface Finding extends Subject {
  result: FindingResult;
  kind: FindingKind;
  count: number | null;
  message: string;
}

export const FINDING_COLUMNS: (keyof Finding)[] = ['result', 'kind', 'file_id', 'day', 'path', 'count', 'message'];

export function finding(kind: FindingKind, { file_id, day, path }: Subject, count: number | null, more = ''): Finding {
  const [result, words] = KINDS[kind];
  const message = `${words}${count === null ? '' : `: ${grouped(count)}`}${more}`;
  return { result, kind, file_id, day, path, count, message };
}

export function findingsOf<Kind extends FindingKind>({ kinds }: Observations<Kind>, subject: Subject): Finding[] {
  return [...kinds].map(([kind, { count, offsets, columns }]) => {
    const where = columns.size > 0 ? `, in ${[...columns].join(', ')}` : '';
    const places = `${offsets.sort((a, b) => a - b).join(', ')}${count > offsets.length ? ', ...' : ''}`;
    return finding(kind, subject, count, `${where} (file_offset ${places})`);
  });
}

export function differs({ result }: Finding): boolean {
  return result === 'differs';
}
