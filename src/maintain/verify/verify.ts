import type { Host } from '../../core/host.js';
import { retry } from '../../core/retry.js';
import { counted } from '../../core/text.js';
import { FORMATS } from '../../formats/formats.js';
import { Ledger } from '../../ledger/ledger.js';
import { wordReason } from '../../model/reasons.js';
import { retryPolicyOf, type Settings } from '../../settings/settings.js';
import { findInputs } from '../../source/find.js';
import { type Input, type Source, withOpen } from '../../source/input.js';
import { ChangedError, UnreadableError } from '../../source/log-file.js';
import { ArchiveError } from '../../source/refusal.js';
import type { Database } from '../../store/database.js';
import { checkFile, type FileCheck } from './file.js';
import { differs, type Finding, finding } from './findings.js';
import { checkLedger, type LedgerCheck } from './table.js';

export interface Verification extends LedgerCheck {
  /** Nothing differs. */
  ok: boolean;
  /** How many files were compared, and how many of their records. Absent when no source was given. */
  compared?: { files: number; records: number };
}

/** Proves the whole table against the ledger, and against the files of `sources`. It changes nothing. */
export async function verify(
  db: Database,
  settings: Settings,
  host: Host,
  sources: Source[] = [],
): Promise<Verification> {
  const policy = retryPolicyOf(settings, host);
  const ledger = new Ledger(db, FORMATS, { signal: host.signal });
  const table = await checkLedger(ledger, policy);
  const { findings } = table;
  if (sources.length === 0) return { ...table, ok: !findings.some(differs) };

  const compared = { files: 0, records: 0 };
  const { inputs, problems } = await findInputs(sources, undefined, host.signal);
  for (const { path, message } of problems) findings.push(unreadable(path, message));
  for (const input of inputs) {
    const check = await retry(policy, () => openAndCheck(ledger, settings, host, input));
    findings.push(...check.findings);
    if (check.records === undefined) continue;
    compared.files++;
    compared.records += check.records;
  }
  return { ...table, compared, ok: !findings.some(differs) };
}

function unreadable(path: string, why: string): Finding {
  return finding('unreadable', { file_id: null, day: null, path }, null, `. ${why}`);
}

async function openAndCheck(ledger: Ledger, settings: Settings, host: Host, input: Input): Promise<FileCheck> {
  try {
    return await withOpen(input, (file) => checkFile(ledger, settings, host, input, file));
  } catch (error) {
    if (error instanceof ChangedError) return { findings: [unreadable(input.key, 'It changed while it was read.')] };
    if (error instanceof ArchiveError) {
      return { findings: [unreadable(input.key, wordReason(error.reason, input.key, settings.command))] };
    }
    if (error instanceof UnreadableError) return { findings: [unreadable(input.key, error.message)] };
    throw error;
  }
}

/** What differs comes last, next to the verdict. */
export function describeVerification({ ok, logs, rows, pruned, compared, findings }: Verification): string[] {
  const lines = (['unchecked', 'changed', 'differs'] as const).flatMap((result) =>
    findings.filter((found) => found.result === result).map(describeFinding),
  );
  const gone = pruned > 0 ? `; ${counted(pruned, 'pruned row')} could not be` : '';
  lines.push(`Checked ${counted(rows, 'row')} of ${counted(logs, 'log')} against the ledger${gone}.`);
  lines.push(
    compared
      ? `Compared ${counted(compared.records, 'record')} of ${counted(compared.files, 'file')}, field by field.`
      : 'No file was compared: name files or folders for that.',
  );
  return [
    ...lines,
    ok ? 'Verified: no difference.' : `FAILED: ${counted(findings.filter(differs).length, 'finding')}.`,
  ];
}

function describeFinding({ result, file_id, day, path, message }: Finding): string {
  const subject = [file_id === null ? null : `log ${file_id}`, day, path].filter((part) => part !== null).join(', ');
  return `${result.padEnd(9)}  ${subject || 'UsageLog'}: ${message}`;
}
