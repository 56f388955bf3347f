import { type BigIntStats, type Dirent, statSync } from 'node:fs';
import { lstat, readdir, realpath, stat } from 'node:fs/promises';
import { dirname, extname, sep } from 'node:path';
import { describeError, errorCode } from '../core/errors.js';
import { isWithin } from '../core/files.js';

const MAX_DEPTH = 64;

/** A folder or file that the user named. */
export interface Source {
  path: string;
  server?: string;
  /** Whether `archive` or `delete` applies to it. */
  retire: boolean;
}

export interface FoundFile {
  /** The real path, which names the file in the ledger. */
  path: string;
  /** Its folder as it was reached, through any links. */
  foundIn: string;
  source: Source;
  /** The file itself was reached by a link. */
  linked: boolean;
  size: number;
  stamp: string;
}

export interface Problem {
  path: string;
  message: string;
}

export interface Findings {
  files: FoundFile[];
  problems: Problem[];
  /** The real path of each source that was within reach. */
  reached: Map<Source, string>;
  /** How many other files there are of each extension. */
  others: Map<string, number>;
}

/** Size, modification time and change time. A file whose stamp is the same is taken to be unchanged. */
export function stampOf(stats: BigIntStats): string {
  return `${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}`;
}

/** Finds each `*.log` once, however many sources or links lead to it. `archive` is a real path. */
export async function findFiles(sources: Source[], archive?: string, signal?: AbortSignal): Promise<Findings> {
  const search = new Search(archive, signal);
  const roots: [Source, string][] = [];
  for (const source of sources) {
    try {
      roots.push([source, await realpath(source.path)]);
    } catch (error) {
      search.problem(source.path, `The source ${source.path} can't be read`, error);
    }
  }
  // A source inside another goes first, so that its files get its server name.
  for (const [source, real] of roots.sort((a, b) => b[1].length - a[1].length)) await search.enter(source, real);
  await search.followLinks();
  search.findings.files.sort((a, b) => (a.path < b.path ? -1 : 1));
  return search.findings;
}

interface Visit {
  source: Source;
  real: string;
  found: string;
  depth: number;
}

function isLogName(name: string): boolean {
  return name.slice(-4).toLowerCase() === '.log';
}

function below(folder: string, name: string): string {
  return folder.endsWith(sep) ? folder + name : folder + sep + name;
}

class Search {
  readonly findings: Findings = { files: [], problems: [], reached: new Map(), others: new Map() };
  private readonly seen = new Set<string>();
  /** Followed last, so that a file which also has a direct path is found by that. */
  private readonly links: Visit[] = [];

  constructor(
    private readonly archive: string | undefined,
    private readonly signal: AbortSignal | undefined,
  ) {}

  problem(path: string, what: string, error: unknown): void {
    const garbled = errorCode(error) === 'ENOENT' && path.includes('\ufffd');
    const why = garbled ? 'its name is not UTF-8. Rename it' : describeError(error);
    this.findings.problems.push({ path, message: `${what}: ${why}.` });
  }

  async enter(source: Source, real: string): Promise<void> {
    const visit = { source, real, found: source.path, depth: 0 };
    const before = this.findings.problems.length;
    this.findings.reached.set(source, real);
    const stats = await stat(real).catch(() => undefined);
    if (stats?.isDirectory()) await this.folder(visit);
    else if (isLogName(source.path) || !stats) this.file(visit, await isLink(source.path, real));
    else this.other(source.path);
    if (this.findings.problems[before]?.path === real) this.findings.reached.delete(source);
  }

  async followLinks(): Promise<void> {
    for (const link of this.links) {
      try {
        const real = await realpath(link.real);
        if (this.isLeftOut(real, link.source)) continue;
        if ((await stat(real)).isDirectory()) await this.folder({ ...link, real });
        else if (isLogName(link.found)) this.file({ ...link, real }, true);
      } catch (error) {
        // It may have led to a share that is down, unless its name says that it led to some other file.
        if (isLogName(link.found) || extname(link.found) === '') {
          this.problem(link.real, `The link ${link.found} can't be followed`, error);
        }
      }
    }
  }

  /** An archive is searched only when it is itself the source. */
  private isLeftOut(real: string, source: Source): boolean {
    const { archive } = this;
    return (
      archive !== undefined && isWithin(real, archive) && !isWithin(this.findings.reached.get(source) ?? '', archive)
    );
  }

  private async folder({ source, real, found, depth }: Visit): Promise<void> {
    if (this.seen.has(real) || this.signal?.aborted || this.isLeftOut(real, source)) return;
    this.seen.add(real);
    let entries: Dirent[];
    try {
      if (depth > MAX_DEPTH) throw new Error(`it is more than ${MAX_DEPTH} folders below its source`);
      entries = await readdir(real, { withFileTypes: true });
    } catch (error) {
      if (depth === 0 || !hasVanished(real, error)) this.problem(real, `The folder ${found} can't be listed`, error);
      return;
    }
    const visits: Promise<void>[] = [];
    for (const entry of entries) {
      const visit = { source, real: below(real, entry.name), found: below(found, entry.name), depth: depth + 1 };
      if (entry.isSymbolicLink()) this.links.push(visit);
      else if (entry.isDirectory()) visits.push(this.folder(visit));
      else if (isLogName(entry.name)) this.file(visit, false, found);
      else this.other(entry.name);
    }
    await Promise.all(visits);
  }

  /** Its folder has just answered, so this seldom waits, and it costs a quarter of a `stat` on another thread. */
  private file({ source, real, found }: Visit, linked: boolean, foundIn = dirname(found)): void {
    if (this.seen.has(real)) return;
    this.seen.add(real);
    try {
      const stats = statSync(real, { bigint: true });
      // Opening a pipe or a device would hang.
      if (!stats.isFile()) {
        this.other('');
        return;
      }
      this.findings.files.push({
        path: real,
        foundIn,
        source,
        linked,
        size: Number(stats.size),
        stamp: stampOf(stats),
      });
    } catch (error) {
      if (!hasVanished(real, error)) this.problem(real, `The file ${found} can't be read`, error);
    }
  }

  private other(name: string): void {
    const extension = extname(name).toLowerCase();
    this.findings.others.set(extension, (this.findings.others.get(extension) ?? 0) + 1);
  }
}

/** Another loader may have retired it since the listing. A name that is not UTF-8 only seems to be gone. */
function hasVanished(path: string, error: unknown): boolean {
  return errorCode(error) === 'ENOENT' && !path.includes('\ufffd');
}

async function isLink(path: string, real: string): Promise<boolean> {
  return path !== real && (await lstat(path).catch(() => undefined))?.isSymbolicLink() === true;
}
