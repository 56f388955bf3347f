// A log's fingerprints are a few dozen of its entries. They are small enough to keep in memory for every log of every
// day, and a copy of the log, or of any fair part of it, is sure to hold some of them. The sample takes:
//  - the first entry in each band of offsets. Each band is 15% wider than the last, so a short copy is sampled as
//    well as a long one;
//  - the first entry of each length, up to a limit. Probes repeat one length, so this finds the few real hits among them;
//  - the last entry.
// They are stored as little-endian words, three for each entry: offset, length and checksum. The last entry comes last.
import { type Entries, segmentFromBytes, UNREAD } from './entries.js';

const WORDS = 3;
const BAND_GROWTH = 1.15;
const MOST_LENGTHS = 24;
/** What one word holds. */
const OFFSET_LIMIT = 2 ** 32;

export interface Fingerprint {
  offset: number;
  length: number;
  checksum: number;
}

export function readFingerprints(stored: Buffer): Fingerprint[] {
  const words = segmentFromBytes(stored);
  const fingerprints: Fingerprint[] = [];
  for (let at = 0; at < words.length; at += WORDS) {
    fingerprints.push({ offset: words[at], length: words[at + 1], checksum: words[at + 2] });
  }
  return fingerprints;
}

function bandOf(offset: number): number {
  return Math.floor(Math.log(offset + 1) / Math.log(BAND_GROWTH));
}

/** The stored fingerprints, with those of some more entries of the same log. */
export function withFingerprintsOf(stored: Buffer, entries: Entries): Buffer {
  const sample = readFingerprints(stored);
  let last = sample.pop();
  const bands = new Set(sample.map(({ offset }) => bandOf(offset)));
  const lengths = new Set(sample.map(({ length }) => length));
  const fingerprintAt = (at: number): Fingerprint => ({
    offset: entries.offset(at),
    length: entries.length(at),
    checksum: entries.checksum(at),
  });

  const end = entries.indexFrom(OFFSET_LIMIT);
  for (let at = 0; at < end; at++) {
    if (entries.marks(at) & UNREAD) continue;
    const band = bandOf(entries.offset(at));
    if (!bands.has(band) || (lengths.size < MOST_LENGTHS && !lengths.has(entries.length(at)))) {
      sample.push(fingerprintAt(at));
      bands.add(band);
      lengths.add(entries.length(at));
    }
    if (lengths.size >= MOST_LENGTHS) at = Math.max(at, entries.indexFrom(BAND_GROWTH ** (band + 1) - 1) - 1);
  }
  const lastIsKnown = end > 0 && !(entries.marks(end - 1) & UNREAD);
  if (lastIsKnown && entries.offset(end - 1) > (last?.offset ?? -1)) last = fingerprintAt(end - 1);

  const all = last ? [...sample, last] : sample;
  const bytes = Buffer.allocUnsafe(all.length * WORDS * 4);
  all.forEach(({ offset, length, checksum }, at) => {
    bytes.writeUInt32LE(checksum, bytes.writeUInt32LE(length, bytes.writeUInt32LE(offset, at * WORDS * 4)));
  });
  return bytes;
}
