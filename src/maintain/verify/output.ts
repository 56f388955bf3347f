// A verification as lines for a person, and as rows.
import { counted } from '../../core/text.js';
import { summarizeGaps } from '../../health/gaps/gaps.js';
import { resultOf } from '../../output/cells.js';
import type { ResultSet } from '../../store/database.js';
import { differs, FINDING_COLUMNS, type Finding } from './findings.js';
import type { Verification } from './verify.js';

const SKIPPED_SHOWN = 3;

/** What differs comes last, next to the verdict. */
export function describeVerification({
  ok,
  logs,
  rows,
  pruned,
  compared,
  findings,
  gaps,
  from,
  to,
}: Verification): string[] {
  const lines = gaps
    .map(({ message }) => `${'gap'.padEnd(9)}  ${message}`)
    .concat(
      (['unchecked', 'changed', 'differs'] as const).flatMap((result) =>
        findings.filter((found) => found.result === result && found.kind !== 'skipped').map(describeFinding),
      ),
    );
  lines.unshift(...describeSkipped(findings.filter(({ kind }) => kind === 'skipped')));
  const days = `${from ? ` from ${from}` : ''}${to ? ` up to ${to}` : ''}`;
  const gone = pruned > 0 ? `; ${counted(pruned, 'pruned row')} could not be` : '';
  lines.push(`Checked ${counted(rows, 'row')} of ${counted(logs, 'log')}${days} against the ledger${gone}.`);
  lines.push(
    compared
      ? `Compared ${counted(compared.records, 'record')} of ${counted(compared.files, 'file')}, field by field.`
      : 'No file was compared: name files or folders for that.',
  );
  const incomplete = `data is not complete: ${summarizeGaps(gaps)}.`;
  if (ok)
    return [...lines, `Verified: no difference${gaps.length > 0 ? ` in what is loaded. But the ${incomplete}` : '.'}`];
  if (gaps.length > 0) lines.push(`The ${incomplete}`);
  return [...lines, `FAILED: ${counted(findings.filter(differs).length, 'finding')}.`];
}

/** A share can hold thousands of other programs' logs, and a line for each would bury the gaps. */
function describeSkipped(skipped: Finding[]): string[] {
  return [...new Set(skipped.map(({ message }) => message))].flatMap((message) => {
    const alike = skipped.filter((found) => found.message === message);
    const more = alike.length - SKIPPED_SHOWN;
    const rest = `${'unchecked'.padEnd(9)}  ${counted(more, 'more file')} like these. --format csv lists them all.`;
    return [...alike.slice(0, SKIPPED_SHOWN).map(describeFinding), ...(more > 0 ? [rest] : [])];
  });
}

function describeFinding({ result, file_id, day, path, message }: Finding): string {
  const subject = [file_id === null ? null : `log ${file_id}`, day, path].filter((part) => part !== null).join(', ');
  return `${result.padEnd(9)}  ${subject || 'UsageLog'}: ${message}`;
}

export function verificationRows({ findings, gaps }: Verification): ResultSet {
  const ofGaps = gaps.map(({ kind, fileId, days, path, count, message }) => ({
    result: 'gap',
    kind,
    file_id: fileId,
    day: days?.from,
    path,
    count,
    message,
  }));
  return resultOf(FINDING_COLUMNS, [...findings, ...ofGaps]);
}
