import { LOSSES } from '../../ledger/dismissals.js';
import { reasonInWords, reasonOf } from '../../ledger/files.js';
import { type ReasonCode, wordAdvice } from '../../model/reasons.js';
import { type StoredFileRow, unsettledFiles } from '../../store/queries/files.js';
import { aboutHits, type Gap, type GapContext } from './gap.js';
import { usualRecordBytes } from './records.js';

/** A file that is loaded with one of these may be another front end's log, or be counted under two days. */
const DOUBTS: ReasonCode[] = ['front-end', 'front-ends-merged', 'copied-to-other-day'];
/** A file that is skipped for one of these has hits that a later load will bring. */
const WAITS: ReasonCode[] = ['awaits-midnight', 'changed-while-read'];
/** A file that is refused for one of these is a log of which nothing is loaded, so its size tells its hits. */
const WHOLE_LOGS: (ReasonCode | null)[] = [
  'destroyed',
  'iis-no-header',
  'iis-no-time',
  'unproven',
  'renamed',
  'unreadable',
  'dismissed-loss',
  'no-day',
  'uncertain-day',
  'ambiguous-day',
  'future-day',
  'uncertain-midnight',
  'awaits-midnight',
];
/** The day of such a file is itself in doubt. */
const UNSURE_DAYS: (ReasonCode | null)[] = [
  'future-day',
  'future-hits',
  'iis-no-header',
  'iis-no-time',
  'iis-utf-16',
  'iis-advanced-logging',
  'day-changed',
  'copy-of-other-day',
  'copied-to-other-day',
];
const GUID_FOLDER = /(?<=[/\\]\{?)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?=\}?[/\\])/g;

export function webApplicationIn(path: string): string | undefined {
  return path.toLowerCase().match(GUID_FOLDER)?.at(-1);
}

/** One gap for each file whose hits are not all in the table, or may not be. */
export async function fileGaps(context: GapContext): Promise<Gap[]> {
  const files = await context.db.rows(unsettledFiles({ loaded: DOUBTS, skipped: WAITS, givenUp: LOSSES }));
  if (files.length === 0) return [];
  const recordBytes = await usualRecordBytes(context.db);
  return files.map((file) => {
    const { path, state, day, size, reason_code, file_id } = file;
    const isWhole = file_id === null && size > 0 && WHOLE_LOGS.includes(reason_code);
    const hits = isWhole ? Math.max(1, Math.round(size / recordBytes(file.format))) : undefined;
    return {
      ...wordGap(file, aboutHits(hits), context),
      count: 1,
      hits,
      state,
      path,
      fileId: file_id ?? undefined,
      days:
        day && !UNSURE_DAYS.includes(reason_code)
          ? { from: file.first_day ?? day, to: file.last_day ?? day }
          : undefined,
      webApplication: webApplicationIn(path),
    };
  });
}

function wordGap(
  file: StoredFileRow,
  hits: string,
  { command }: GapContext,
): Pick<Gap, 'kind' | 'attention' | 'message' | 'publicMessage'> {
  const { path, state } = file;
  const why = reasonInWords(file, command);
  const aLog = file.day ? `A log of ${file.day}` : 'A log with no day';
  if (file.reason_code === 'out-of-reach') {
    return { kind: 'source', attention: true, message: `${why}`, publicMessage: 'A folder of logs could not be read.' };
  }
  if (state === 'loaded') {
    const reason = reasonOf(file);
    const message = (reason && wordAdvice(reason, path, command)) ?? `${path} is kept: ${why}.`;
    const publicMessage = `${aLog} can't be told from a copy, so hits may be missing or counted twice.`;
    return { kind: 'doubt', attention: true, message, publicMessage };
  }
  if (state === 'loading' || state === 'skipped') {
    const message = `${path} waits for a later load${hits}: ${why ?? 'it is read only in part'}.`;
    return { kind: 'waiting', attention: false, message, publicMessage: `${aLog} is not loaded in full yet${hits}.` };
  }
  if (state === 'dismissed' || state === 'gone') {
    const noLoss = command('files', 'dismiss', path, '--no-loss', '--reason', 'checked');
    const message = `${path} could not be loaded${hits}, and is ${state}. If another file has brought its hits, run "${noLoss}".`;
    return { kind: 'file', attention: false, message, publicMessage: `${aLog} is lost${hits}.` };
  }
  const message = `${path} ${state === 'failed' ? 'failed' : 'is set aside'}${hits}. ${why ?? ''}`.trim();
  return file.reason_code?.startsWith('archive-')
    ? { kind: 'archive', attention: true, message, publicMessage: 'An archive that may hold logs was not opened.' }
    : { kind: 'file', attention: true, message, publicMessage: `${aLog} is not loaded${hits}.` };
}
