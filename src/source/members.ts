// Turns the zips that a search found into inputs, one for each member. An unchanged zip is not opened for that: a
// member's stamp is the zip's with the number of members added, so the ledger can tell when it knows them all.
import { dirname, join, relative, sep } from 'node:path';
import { EtlError } from '../core/errors.js';
import { isWithin } from '../core/files.js';
import { bufferSource } from '../model/byte-source.js';
import type { KnownFile } from '../model/file.js';
import type { Container, Input, OpenInput, Source } from './input.js';
import { ChangedError } from './log-file.js';
import { unpackedPaths } from './packed-path.js';
import { folderOf } from './place.js';
import { type FoundZip, type Scan, sourceOf, type ZipContents } from './scan.js';
import { listZip, type Member, openMember } from './zip.js';

/** What may spare a zip from being opened. */
export interface Hindsight {
  /** The ledger's files, by path. */
  known?: Map<string, KnownFile>;
  /** The `contents` of an earlier search. The ledger lacks the members whose days were not asked for. */
  contents?: Scan['contents'];
}

/** The scan, with its zips' members among the inputs. A zip that gives none is an input itself. */
export async function withMembers(found: Scan, hindsight: Hindsight = {}, signal?: AbortSignal): Promise<Scan> {
  if (found.zips.length === 0) return found;
  const { inputs, problems, reached } = found;
  const scan: Scan = {
    ...found,
    inputs: [...inputs],
    problems: [...problems],
    reached: new Map(reached),
    zips: [],
    contents: new Map(),
  };
  const rowsByStamp = new Map<string, KnownFile[]>();
  for (const row of hindsight.known?.values() ?? []) {
    const zipStamp = /^(.*) of \d+$/.exec(row.stamp)?.[1];
    if (zipStamp && !rowsByStamp.get(zipStamp)?.push(row)) rowsByStamp.set(zipStamp, [row]);
  }
  for (const place of found.zips) {
    if (signal?.aborted) break;
    const zip = new Zip(place, signal);
    const { path, stamp } = place.container;
    const earlier = hindsight.contents?.get(path);
    if (hindsight.known?.get(path)?.stamp === stamp) {
      scan.inputs.push(zip.asInput());
      continue;
    }
    const contents =
      (earlier?.stamp === stamp ? earlier : zip.recall(rowsByStamp.get(stamp) ?? [])) ?? (await zip.contents());
    if (contents) scan.contents.set(path, contents);
    if (contents?.sizes.size) zip.addMembers(scan, contents);
    else scan.inputs.push(zip.asInput());
  }
  scan.inputs.sort((a, b) => (a.key < b.key ? -1 : 1));
  return scan;
}

class Zip {
  private listing: Promise<Map<string, Member>> | undefined;

  constructor(
    private readonly found: FoundZip,
    private readonly signal: AbortSignal | undefined,
  ) {}

  private list(signal?: AbortSignal): Promise<Map<string, Member>> {
    this.listing ??= listZip(this.found.container.path, this.found.container.stamp, signal);
    return this.listing;
  }

  private memberStamp(count: number): string {
    return `${this.found.container.stamp} of ${count}`;
  }

  /** None when the ledger lacks a member. */
  recall(rows: KnownFile[]): ZipContents | undefined {
    const { path, stamp } = this.found.container;
    const own = rows.filter((row) => isWithin(row.path, path));
    if (own[0]?.stamp !== this.memberStamp(own.length)) return undefined;
    return { stamp, sizes: new Map(own.map((row) => [row.path, row.size])) };
  }

  /** None when it can't be listed. Opening it as an input then tells why. */
  async contents(): Promise<ZipContents | undefined> {
    try {
      const members = await this.list(this.signal);
      return { stamp: this.found.container.stamp, sizes: new Map([...members].map(([key, { size }]) => [key, size])) };
    } catch (error) {
      if (error instanceof EtlError || this.signal?.aborted) return undefined;
      throw error;
    }
  }

  asInput(): Input {
    const { container, size, ways } = this.found;
    const open = async (): Promise<OpenInput> => {
      // The ledger had it as refused, and this version can read it. The next search finds its members.
      if ((await this.list()).size > 0) throw new ChangedError();
      // It holds no log. A format is shown only its signature, so that it does not take a stored member for its own.
      return { ...bufferSource(Buffer.from('PK')), stamp: container.stamp, close: async () => undefined };
    };
    return { key: container.path, folders: [], source: ways[0].source, named: ways[0].named, size, container, open };
  }

  addMembers(scan: Scan, { sizes }: ZipContents): void {
    const { ways } = this.found;
    const container = { ...this.found.container, stamp: this.memberStamp(sizes.size) };
    const used = new Set<string>();
    // Many members share a folder, and reading a folder's day is not cheap.
    const dated = new Map<string, string>();
    const datedFolder = (path: string): string => {
      const folder = dated.get(dirname(path)) ?? folderOf(path);
      dated.set(dirname(path), folder);
      return folder;
    };
    for (const [key, size] of sizes) {
      const leading = ways.filter(({ real }) => isWithin(key, real));
      for (const { real } of leading) used.add(real);
      if (leading.length === 0) continue;
      const [{ source, real, found, named }] = leading;
      const foundAs = join(found, key.slice(real.length));
      scan.inputs.push({
        key,
        folders: [...new Set([key, foundAs])].map(datedFolder),
        source: source.server === undefined ? (frontEndOf(scan, key) ?? source) : source,
        named: named && key === real,
        size,
        container,
        open: (signal) => this.open(key, container, signal),
      });
    }
    for (const { source, real } of ways.filter(({ real }) => !used.has(real))) {
      const inside = relative(container.path, real).replaceAll(sep, '/');
      scan.problems.push({ path: real, message: `The zip ${container.path} has no log at ${inside}.` });
      scan.reached.delete(source);
    }
  }

  private async open(key: string, { stamp }: Container, signal: AbortSignal | undefined): Promise<OpenInput> {
    const members = await this.list();
    const member = members.get(key);
    if (!member || this.memberStamp(members.size) !== stamp) throw new ChangedError();
    const { path, stamp: zipStamp } = this.found.container;
    return { ...(await openMember({ path, stamp: zipStamp, key, member, signal })), stamp };
  }
}

/** `farm/2008-04.zip/WFE1/...` came from the folder `farm/WFE1`, and takes the server name that was given to that. */
function frontEndOf(scan: Scan, key: string): Source | undefined {
  return unpackedPaths(key)
    .map((path) => sourceOf(scan, path)?.[0])
    .find((source) => source?.server !== undefined);
}
