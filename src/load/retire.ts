// Archives or deletes the files that this run has read to their end, and whose last batch is committed.
import { lstat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import pLimit from 'p-limit';
import type { Day } from '../core/day.js';
import { errorCode } from '../core/errors.js';
import { retry } from '../core/retry.js';
import { LedgerChanges } from '../ledger/changes.js';
import { MACHINE } from '../ledger/files.js';
import type { Ledger } from '../ledger/ledger.js';
import { type LoadedFile, proveRetirement, type Retirement } from '../ledger/retirement.js';
import type { FileRow } from '../model/file.js';
import type { Reason } from '../model/reasons.js';
import { archiveFile, archiveFolder, deleteFile, makeFolder, removeEmptyFolders } from '../source/archive.js';
import { ChangedError, SMALL_BYTES, whyUnusable } from '../source/log-file.js';
import type { EndedFile } from './batch-writer.js';
import { type LoadContext, mustStop } from './context.js';
import type { LoadedFiles } from './load-files.js';
import type { LoadPlan } from './plan.js';

/**
 * Files are proven, retired and noted in groups, with their days locked. A kill loses at most one group's notes of where
 * its files went, and the next run looks for those in the archive. The proof holds a group's entries in memory.
 */
const GROUP_FILES = 250;
const GROUP_RECORDS = 1_000_000;
/** A move to another volume is a copy, which is then compared in pieces of several MiB. */
const LARGE_MOVES_AT_ONCE = 4;

type Candidate = EndedFile & LoadedFile & { row: FileRow };

/** False when the run had to stop before it was through. */
export async function retireFiles(
  context: LoadContext,
  plan: LoadPlan,
  { files, ledger }: LoadedFiles,
): Promise<boolean> {
  const { settings, host, observer } = context;
  const { retirement } = settings;
  if (!retirement) return true;
  const candidates: Candidate[] = [];
  for (const file of files) {
    const { retire, kept } = file.task.plan;
    if (retire) candidates.push(candidateOf(context, file));
    else observer.on({ type: 'file-kept', plan: file.task.plan, reason: file.row.reason ?? (kept as Reason) });
  }
  if (candidates.length === 0) return true;

  const lastSeen = candidates.reduce((latest, { row, seenAt }) => (row.reason ? latest : Math.max(latest, seenAt)), 0);
  if (!settings.dryRun && !mustStop(context) && lastSeen > 0) {
    await host.clock.sleep(lastSeen + settings.settle * 1000 - host.clock.now(), host.signal);
  }
  const retirer = new Retirer(context, plan, ledger, retirement);
  for (const group of groupsOf(candidates)) {
    // A lost connection takes its locks and the proof with it, so each try takes the locks and proves the files anew.
    if (!mustStop(context)) await retry(context.policy, () => retirer.retireGroup(group));
  }
  const left = candidates.filter((file) => !retirer.settled.has(file));
  for (const { task } of left) observer.on({ type: 'file-kept', plan: task.plan, reason: { code: 'run-stopped' } });
  return left.length === 0;
}

function candidateOf({ archive }: LoadContext, file: EndedFile): Candidate {
  const { input, place } = file.task.plan;
  const folder = archive && archiveFolder(archive, input.source.server, place.webApplication, place.day);
  return { ...file, input, day: place.day as Day, archiveFolder: folder };
}

function groupsOf(files: Candidate[]): Candidate[][] {
  const groups: Candidate[][] = [];
  let records = Infinity;
  for (const file of files.toSorted((a, b) => (a.day < b.day ? -1 : Number(a.day > b.day)))) {
    const size = file.logs.reduce((sum, log) => sum + log.record_count, 0);
    if (records + size > GROUP_RECORDS || groups[groups.length - 1].length >= GROUP_FILES) {
      groups.push([]);
      records = 0;
    }
    groups[groups.length - 1].push(file);
    records += size;
  }
  return groups;
}

/** Files that could claim the same name in the archive, such as `00.log` and `00.1.log`, share a queue. */
function queuesOf(files: Candidate[]): Candidate[][] {
  const queues = new Map<string, Candidate[]>();
  for (const file of files) {
    const { path } = file.input.container;
    const key = file.archiveFolder ? `${file.archiveFolder}/${basename(path).split('.')[0]}`.toLowerCase() : path;
    if (!queues.get(key)?.push(file)) queues.set(key, [file]);
  }
  return [...queues.values()];
}

class Retirer {
  /** The files that are retired, or are known to stay. */
  readonly settled = new Set<Candidate>();
  /** What the ledger has yet to be told of them. */
  private readonly notes = new Map<Candidate, Partial<FileRow>>();
  /** For each folder that may be empty now, a file that has left it. */
  private readonly emptied = new Map<string, Candidate>();
  private readonly largeMoves = pLimit(LARGE_MOVES_AT_ONCE);

  constructor(
    private readonly context: LoadContext,
    private readonly plan: LoadPlan,
    private readonly ledger: Ledger,
    private readonly retirement: Retirement,
  ) {}

  async retireGroup(group: Candidate[]): Promise<void> {
    const { context, ledger } = this;
    const { db, host, settings } = context;
    // Two loaders on one machine must not work on the same unfinished copy.
    const release = settings.dryRun ? undefined : await db.lock(`moss-etl retire ${this.owner}`, host.signal);
    const days = group.map(({ day }) => day);
    try {
      await ledger.withDays(days, async (locked) => {
        const open = group.filter((file) => !this.settled.has(file));
        const reasons = await proveRetirement(ledger, locked, open, this.retirement);
        const going: Candidate[] = [];
        for (const [index, file] of open.entries()) {
          if (mustStop(context)) break;
          db.checkLocks();
          if (reasons[index] || settings.dryRun) this.leaveInPlace(file, reasons[index]);
          else going.push(file);
        }
        await this.retireAll(going);
        await this.commitNotes(new Set([...locked.values()].flatMap(({ logs }) => logs.map((log) => log.file_id))));
      });
    } finally {
      await release?.();
    }
  }

  private get owner(): string {
    return this.plan.snapshot.owner || MACHINE;
  }

  /** With no `reason` it would go, but this is a dry run. */
  private leaveInPlace(file: Candidate, reason: Reason | undefined): void {
    const { observer } = this.context;
    const { task } = file;
    if (reason) {
      observer.on({ type: 'file-kept', plan: task.plan, reason });
      // A `forget` has written the file's row itself.
      if (reason.code !== 'log-forgotten' && reason.code !== file.row.reason?.code) this.notes.set(file, { reason });
    } else {
      observer.on({
        type: 'file-retired',
        task,
        target: this.retirement === 'archive' ? file.archiveFolder : undefined,
      });
    }
    this.settled.add(file);
  }

  /** Many at once, so that a share's waits overlap. It throws only once none is under way. */
  private async retireAll(files: Candidate[]): Promise<void> {
    const { context, emptied } = this;
    const archiving = this.retirement === 'archive';
    for (const folder of new Set(archiving ? files.map((file) => file.archiveFolder as string) : [])) {
      // Each of its files meets the same failure again, and reports it.
      if (!mustStop(context)) await makeFolder(folder).catch(() => undefined);
    }
    const limit = pLimit(context.settings.concurrency);
    const retireInTurn = async (queue: Candidate[]): Promise<void> => {
      for (const file of queue) {
        await (archiving && file.row.size > SMALL_BYTES ? this.largeMoves(() => this.retire(file)) : this.retire(file));
      }
    };
    const results = await Promise.allSettled(queuesOf(files).map((queue) => limit(retireInTurn, queue)));
    await limit.map(emptied, ([folder, { task, input }]) =>
      removeEmptyFolders(folder, task.plan.place.dayLevel ?? -1, this.plan.scan.reached.get(input.source) ?? input.key),
    );
    emptied.clear();
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  /** Every hit is committed. If the process dies from here on, the next run reads the file again or finds it gone. */
  private async retire(file: Candidate): Promise<void> {
    const { observer, db } = this.context;
    const { task, row, input } = file;
    const { path } = input.container;
    const archiving = this.retirement === 'archive';
    if (mustStop(this.context)) return;
    db.checkLocks();
    observer.on({ type: 'retirement-began', task });
    try {
      let target: string | undefined;
      if (archiving)
        target = await archiveFile(path, row.stamp, file.archiveFolder as string, this.loaderName(db.name));
      else await deleteFile(path, row.stamp);
      this.notes.set(file, {
        state: archiving ? 'archived' : 'deleted',
        reason: undefined,
        archive_path: target ?? null,
        stamp: '',
      });
      this.emptied.set(dirname(path), file);
      observer.on({ type: 'file-retired', task, target });
    } catch (error) {
      const changed = error instanceof ChangedError;
      const fault: Reason = { code: archiving ? 'not-archived' : 'not-deleted', text: whyUnusable(error) };
      const reason = changed ? { code: 'changed' as const } : (await isGone(path)) ? undefined : fault;
      if (reason) this.notes.set(file, changed ? { reason, stamp: '' } : { reason });
      observer.on({ type: 'retirement-abandoned', task, reason });
    }
    this.settled.add(file);
  }

  /** It must be the same in each run, so that a run finds the unfinished copy that a killed one left. */
  private loaderName(database: string): string {
    return `${this.plan.snapshot.owner}\0${database}`;
  }

  /** `logIds` are those of the locked days. After a lost connection, a retired file's log may have been forgotten. */
  private async commitNotes(logIds: Set<number>): Promise<void> {
    const { db, run, settings } = this.context;
    if (this.notes.size === 0 || settings.dryRun) return;
    const changes = new LedgerChanges();
    for (const [{ row, logs }, note] of this.notes) {
      changes.saveFile(
        this.plan.snapshot.owner,
        { ...row, ...note },
        logs.find((log) => logIds.has(log.file_id)),
      );
    }
    await db.transaction((session) => changes.write(session, run.id));
    this.notes.clear();
    await run.flush();
  }
}

function isGone(path: string): Promise<boolean> {
  return lstat(path).then(
    () => false,
    (error) => errorCode(error) === 'ENOENT',
  );
}
