// The duplicate rules across days and offsets. They catch a copy that the rules of its own day would take for a new log.
import type { Day } from '../core/day.js';
import type { Log } from '../model/log.js';
import type { Reason } from '../model/reasons.js';
import { folderOf, placeOf } from '../source/place.js';
import { compareWith, Evidence, entryRangeOf, type Match, pairUp } from './compare.js';
import { SEGMENT_BYTES } from './entries.js';
import type { EntryCache } from './entry-cache.js';
import type { Ledger } from './ledger.js';
import { LogIndex, MOVED_DOCUMENTS } from './log-index.js';
import type { RecordStream } from './record-stream.js';

/** Days that hold only the same probes all resemble the same few logs, so those logs' entries are kept. */
const MOST_CACHED_LOGS = 8;

export interface CopyQuestion {
  stream: RecordStream;
  day: Day;
  /** The file lies in `<GUID>/<day>`. */
  inDayFolder: boolean;
  /** How many records it shares with the best log of its own day. Another log must explain it better than that. */
  ownRecords: number;
}

export interface CopyAnswer {
  /** Why the file must be set aside. */
  objection?: Reason;
  /** Why it is loaded but kept. */
  doubt?: Reason;
}

/** Whether records that a file shares with another day's log, with no clash, make it a copy. */
export function provesCopy({ strong, userCount }: Evidence, inDayFolder: boolean): boolean {
  return inDayFolder ? strong && userCount >= 2 : strong || userCount >= 1;
}

export class CopyFinder {
  readonly index: LogIndex;
  private readonly caches = new Map<Log, { cache: EntryCache; records: number }>();

  constructor(private readonly ledger: Ledger) {
    this.index = new LogIndex(ledger);
  }

  async check({ stream, day, inDayFolder, ownRecords }: CopyQuestion): Promise<CopyAnswer> {
    const { aligned, shifted } = await this.index.candidatesFor(stream);
    const matches: Match[] = [];
    for (const log of aligned.filter((other) => other.day !== day)) {
      const [match] = await compareWith(stream, this.entriesOf(log), [log]);
      if (!match.clash && match.equal > ownRecords) matches.push(match);
      // Only a large file's start was looked up, and its bytes may shift further on.
      else if (match.clash && !stream.isCached && !shifted.includes(log)) shifted.push(log);
    }
    matches.sort((a, b) => b.equal - a.equal);
    const original = matches.find(({ evidence }) => provesCopy(evidence, inDayFolder));
    if (original) return { objection: { code: 'copy-of-other-day', other: original.log } };

    for (const log of shifted) {
      if (await this.isShiftedCopy(stream, log, ownRecords)) return { objection: { code: 'shifted-copy', other: log } };
    }

    // Had this file come first, the other one would have been set aside as its copy.
    const copy = matches.find(
      ({ log, evidence }) => provesCopy(evidence, false) && !placeOf([folderOf(log.path)], {}).inDayFolder,
    );
    return copy ? { doubt: { code: 'copied-to-other-day', other: copy.log } } : {};
  }

  /**
   * Most of the file's records are the log's, and they name ten documents and two signed-in users. Probes recur every
   * day at other offsets, so those that have moved must by themselves name two users and a few documents.
   */
  private async isShiftedCopy(stream: RecordStream, log: Log, ownRecords: number): Promise<boolean> {
    const cache = this.entriesOf(log);
    const checksums = await sortedChecksums(cache, log);
    const [all, moved] = [new Evidence(), new Evidence()];
    let shared = 0;
    for await (const chunk of stream.chunks()) {
      const range = entryRangeOf(chunk);
      await cache.load(...range);
      const pairs = new Int32Array(chunk.count);
      pairUp(chunk, cache.entries(log, ...range), pairs);
      for (let index = 0; index < chunk.count; index++) {
        if (pairs[index] < 0 && !includes(checksums, chunk.checksums[index])) continue;
        shared++;
        all.add(chunk, index);
        if (pairs[index] < 0) moved.add(chunk, index);
      }
    }
    const hasMoved = moved.userCount >= 2 && moved.documentCount >= MOVED_DOCUMENTS;
    return shared * 2 > stream.records && shared > ownRecords && provesCopy(all, true) && hasMoved;
  }

  private entriesOf(log: Log): EntryCache {
    const kept = this.caches.get(log);
    const cache = kept?.records === log.record_count ? kept.cache : this.ledger.entriesOf(log);
    this.caches.delete(log);
    if (this.caches.size >= MOST_CACHED_LOGS) this.caches.delete(this.caches.keys().next().value as Log);
    if (log.last_offset < 16 * SEGMENT_BYTES) this.caches.set(log, { cache, records: log.record_count });
    return cache;
  }
}

async function sortedChecksums(cache: EntryCache, log: Log): Promise<Uint32Array> {
  const checksums = new Uint32Array(log.record_count);
  let count = 0;
  for (let from = 0; from <= log.last_offset; from += SEGMENT_BYTES) {
    await cache.load(from, from);
    const entries = cache.entries(log, from, from);
    for (let at = 0; at < entries.count && count < checksums.length; at++) checksums[count++] = entries.checksum(at);
  }
  return checksums.subarray(0, count).sort();
}

function includes(sorted: Uint32Array, value: number): boolean {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === value;
}
