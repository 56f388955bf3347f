// The task `Find`: what is on disk, and what each file needs.
import { dirname } from 'node:path';
import { wallTime } from '../core/clock.js';
import { isWithin } from '../core/files.js';
import { counted } from '../core/text.js';
import { type KnownFile, pathKey, readKnownFiles } from '../ledger/files.js';
import type { Step } from '../runs/logging/step.js';
import { report, reportEndings, type Warning } from '../runs/repeats.js';
import type { Settings } from '../settings/settings.js';
import type { Findings } from '../source/find.js';
import { placeOf } from '../source/place.js';
import { archiveFolder, findArchived, removeEmptyFolders } from '../source/retire.js';
import type { Database } from '../store/database.js';
import { query, runForList } from '../store/sql.js';
import type { LoadContext } from './context.js';
import { type FilePlan, type Situation, SKIPPED } from './plan.js';

export async function readSituation(
  db: Database,
  settings: Settings,
  archive: string | undefined,
  now: number,
): Promise<Situation> {
  const holds = await db.rows<{ file_id: number; span_start: number }>(query('holding-rejections'));
  return {
    settings,
    today: wallTime(now, settings.timezone).day,
    archive,
    limits: await db.textLimits(),
    known: await readKnownFiles(db),
    holds: new Map(holds.map((row) => [row.file_id, row.span_start])),
  };
}

/** Reports what a person should know about the search. */
export function reportFindings({ host, tally }: LoadContext, { problems, others }: Findings, step: Step): void {
  for (const { path, message } of problems) {
    report(host.suppressor, step, 'OnError', { kind: 'place', subject: path, message }, { context: { path } });
  }
  reportEndings(host.suppressor, step, 'place');
  tally.problems += problems.length;
  const packed = (others.get('.zip') ?? 0) + (others.get('.gz') ?? 0);
  if (packed === 0) return;
  const message = `Found ${counted(packed, '.zip or .gz file')}, which are not opened. Unpack any logs in them.`;
  report(host.suppressor, step, 'OnWarning', { kind: 'notice', subject: 'packed', message });
}

/** Says so when the files were not usage logs, and when `--date` lost to a folder. Call it once they are read. */
export function reportOddities(context: LoadContext, found: Findings, plans: FilePlan[], step: Step): void {
  const { tally, settings, host } = context;
  const overruled = plans.filter(({ place }) => settings.date && place.day && place.day !== settings.date);
  if (overruled.length > 0) {
    const [{ file, place }] = overruled;
    const files = counted(overruled.length, 'file');
    const message = `--date is not used for ${files} in dated folders, such as ${file.path} (${place.day}).`;
    report(host.suppressor, step, 'OnWarning', { kind: 'notice', subject: 'date', message });
  }
  if ((tally.skipped[SKIPPED.other] ?? 0) === plans.length)
    report(host.suppressor, step, 'OnWarning', noUsageLog(found));
  reportEndings(host.suppressor, step, 'notice');
}

/** For a search whose `.log` files, if any, are all of another kind. */
export function noUsageLog({ files, others, reached }: Findings): Warning {
  const kinds = [...others].sort((a, b) => b[1] - a[1]).slice(0, 5);
  const instead = kinds.map(([extension, count]) => counted(count, `${extension || 'other'} file`));
  if (files.length > 0) {
    instead.unshift(`${counted(files.length, '.log file')} of another kind, such as diagnostic logs`);
  }
  const where = [...reached.keys()].map((source) => source.path).join(', ');
  const message = `No usage log was found in ${where}. There: ${instead.join(', ') || 'no files at all'}.`;
  return { kind: 'notice', subject: 'no usage log', message };
}

/** Whether the search could not tell what is at a source or a real path. */
export function isOutOfReach({ problems, reached }: Findings, path: string): boolean {
  if (problems.some((problem) => isWithin(path, problem.path))) return true;
  // The real path of a source that is missing is not known.
  const inReach = [...reached].some(([source, real]) => path === source.path || isWithin(path, real));
  return problems.length > 0 && !inReach;
}

/** The files that the ledger has as present, in folders that were searched, and that are no longer there. */
export function goneFiles(found: Findings, { known, archive }: Situation): KnownFile[] {
  const present = new Set(found.files.map((file) => file.path));
  const roots = [...found.reached.values()];
  const searched = (path: string): boolean =>
    roots.some((root) => isWithin(path, root) && !(archive && isWithin(path, archive) && !isWithin(root, archive))) &&
    !found.problems.some((problem) => isWithin(path, problem.path));
  return [...known.values()].filter(
    ({ path, state }) => !present.has(path) && !['archived', 'deleted', 'gone'].includes(state) && searched(path),
  );
}

async function placeInArchive(
  { archive, settings }: LoadContext,
  { reached }: Findings,
  { path, state, stamp, day }: KnownFile,
): Promise<string | undefined> {
  if (archive === undefined || state !== 'loaded') return undefined;
  const { webApplication } = placeOf([dirname(path)], settings);
  for (const [{ server }, root] of reached) {
    if (!isWithin(path, root)) continue;
    const target = await findArchived(path, stamp, archiveFolder(archive, server, webApplication, day));
    if (target) return target;
  }
  return undefined;
}

/** Also finishes the retirements of a run that died after a move: the note of where to, and the emptied folder. */
export async function noteGoneFiles(context: LoadContext, found: Findings, situation: Situation): Promise<void> {
  const { db, run, settings } = context;
  const gone = goneFiles(found, situation);
  if (gone.length === 0 || settings.dryRun) return;
  for (const { path, state, reason } of gone) {
    const [source, root] = [...found.reached].find(([, real]) => isWithin(path, real)) ?? [];
    if (!source?.retire || !root || state !== 'loaded' || reason !== null) continue;
    await removeEmptyFolders(dirname(path), placeOf([dirname(path)], settings).dayLevel ?? -1, root);
  }
  const archived = new Map<string, string>();
  for (const file of gone) {
    const target = await placeInArchive(context, found, file);
    if (target) archived.set(pathKey(file.path), target);
  }
  const keys = gone.map(({ path }) => pathKey(path));
  await db.transaction(async (session) => {
    for (const [path_key, archive_path] of archived) {
      await session.run(query('mark-archived'), { path_key, archive_path, execution_id: run.id });
    }
    await runForList(session, query('mark-gone'), keys, { execution_id: run.id });
  });
}
