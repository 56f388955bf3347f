// Compares a file with one log whatever the offsets of their records, to find a copy that was shifted or altered.
import { DAY_MS, dayStart } from '../core/day.js';
import type { Log } from '../model/log.js';
import { Evidence, entryRangeOf, pairUp } from './compare.js';
import { SEGMENT_BYTES } from './entries.js';
import type { EntryCache } from './entry-cache.js';
import { MOVED_DOCUMENTS } from './log-index.js';
import type { RecordStream } from './record-stream.js';
import type { Kinship } from './verdict.js';

/** A log counts as a part of a longer file when the file has this share of its records. */
const MOST_OF_LOG = 0.8;
/** With this many equal records for each unequal one, it does not matter where the unequal ones lie. */
const EQUAL_PER_UNEQUAL = 100;

/** Among a file's own records of the same days, fewer repeated ones prove nothing. */
const FEWEST_AMONG_OTHERS = 3;
/** Odds below this are not taken for chance. */
const NO_CHANCE = 1e-6;

export interface Resemblance {
  /** `shifted`: its records lie at other offsets. `altered`: they lie at the same ones, and some differ. */
  kind: 'shifted' | 'altered';
  shared: number;
  evidence: Evidence;
}

/**
 * Nothing unless most of the file is the log, or the file starts with most of the log. Probes recur every day at other
 * offsets, and a warm-up script opens every day alike. So the records that have moved, or that agree again after a
 * difference, must by themselves name two users and a few documents.
 */
export async function resemblance(stream: RecordStream, log: Log, cache: EntryCache): Promise<Resemblance | undefined> {
  const checksums = await sortedChecksums(cache, log);
  const [evidence, moved, afterDifference] = [new Evidence(), new Evidence(), new Evidence()];
  let [read, shared, readAtLastShared, unequal] = [0, 0, 0, 0];
  for await (const chunk of stream.chunks()) {
    const range = entryRangeOf(chunk);
    await cache.load(...range);
    const pairs = new Int32Array(chunk.count);
    pairUp(chunk, cache.entries(log, ...range), pairs);
    for (let index = 0; index < chunk.count; index++) {
      read++;
      if (pairs[index] < 0 && !includes(checksums, chunk.checksums[index])) {
        if (chunk.base + chunk.starts[index] <= log.last_offset) unequal++;
        continue;
      }
      shared++;
      readAtLastShared = read;
      evidence.add(chunk, index);
      if (pairs[index] < 0) moved.add(chunk, index);
      else if (unequal > 0) afterDifference.add(chunk, index);
    }
    if (read > 2 * log.record_count) break;
  }
  const startsWithLog = shared >= MOST_OF_LOG * log.record_count && shared * 2 > readAtLastShared;
  if (shared * 2 <= read && !startsWithLog) return undefined;
  if (isVaried(moved)) return { kind: 'shifted', shared, evidence };
  const isAltered = isVaried(afterDifference) || (unequal > 0 && shared >= EQUAL_PER_UNEQUAL * unequal);
  return isAltered ? { kind: 'altered', shared, evidence } : undefined;
}

/**
 * For records that hold their date: whether the file repeats some of the log's, as a joined, merged or filtered file does.
 * Such records are not equal on two days, so any share counts. Two sites or front ends may still log the same probes, and
 * `kinship` says how likely that is.
 */
export async function repeatsRecords(
  stream: RecordStream,
  log: Log,
  cache: EntryCache,
  kinship: Kinship,
): Promise<boolean> {
  const checksums = await sortedChecksums(cache, log);
  const evidence = new Evidence();
  const [from, to] = [dayStart(log.first_day) / 1000, (dayStart(log.last_day) + DAY_MS) / 1000];
  let [repeated, onItsDays] = [0, 0];
  let [start, earliest, latest] = [Infinity, Infinity, -Infinity];
  for await (const chunk of stream.chunks()) {
    for (let index = 0; index < chunk.count; index++) {
      const time = chunk.times?.[index] ?? from;
      start = Math.min(start, time);
      if (time < from || time >= to) continue;
      onItsDays++;
      if (!includes(checksums, chunk.checksums[index])) continue;
      repeated++;
      evidence.add(chunk, index);
      [earliest, latest] = [Math.min(earliest, time), Math.max(latest, time)];
    }
  }
  // Among millions of records, some checksums are equal by chance.
  const byChance = (stream.records * log.record_count) / 2 ** 32;
  if ((evidence.strong || evidence.hasPeople) && repeated > byChance + 6 * Math.sqrt(byChance)) return true;
  if (kinship === 'apart' || evidence.userCount === 0) return false;
  if (repeated >= Math.min(stream.records, log.record_count)) return true;
  if (kinship === 'namesakes') return false;
  // Where IIS ends one log and begins the next, equal requests of one second may lie on both sides.
  if (repeated === onItsDays && latest > start) return true;
  return repeated >= FEWEST_AMONG_OTHERS && latest > earliest && byChance ** repeated < NO_CHANCE;
}

/** How many of the file's records none of the logs has. A log's record stands for only one of several equal ones. */
export async function countOwnRecords(
  stream: RecordStream,
  logs: Log[],
  entriesOf: (log: Log) => EntryCache,
): Promise<number> {
  let own = new Uint32Array(stream.records);
  let count = 0;
  for await (const chunk of stream.chunks()) {
    for (let index = 0; index < chunk.count && count < own.length; index++) own[count++] = chunk.checksums[index];
  }
  own.sort();
  for (const log of logs) {
    if (own.length > 0) own = withoutEach(own, await sortedChecksums(entriesOf(log), log));
  }
  return own.length;
}

/** Both are sorted. `values` is overwritten. */
function withoutEach(values: Uint32Array<ArrayBuffer>, others: Uint32Array): Uint32Array<ArrayBuffer> {
  let [kept, at] = [0, 0];
  for (const value of values) {
    while (others[at] < value) at++;
    if (others[at] === value) at++;
    else values[kept++] = value;
  }
  return values.subarray(0, kept);
}

function isVaried({ userCount, documentCount }: Evidence): boolean {
  return userCount >= 2 && documentCount >= MOVED_DOCUMENTS;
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
