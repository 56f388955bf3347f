// No file from a live farm was at hand, and an offset that is wrong by one byte would fail on every real file.
// So each file has to show its own layout: the length block is wherever its lengths land on the separators.
import { findAnchor, isAnchor, viewOf } from './anchor.js';
import type { ByteSource } from './byte-source.js';
import { RecordScanner } from './checksum.js';
import {
  BANNER_BYTES,
  BLOCK,
  blockDistance,
  KNOWN_SHAPES,
  type Layout,
  MAX_HEADER_BYTES,
  MAX_PADDING,
  MAX_RECORD_BYTES,
} from './layout.js';
import { recordEnd } from './record.js';

/** Records that must agree before the search stops short of the file's end. */
const ENOUGH = 16;
const WINDOW_BYTES = 1024 * 1024;

/** A record that checks when the length block is taken to be at some distance from it. */
interface Sample {
  offset: number;
  end: number;
  /** The bytes that follow it, as far as padding can reach. */
  after: Buffer;
}

export interface Candidate {
  version: 2 | 3;
  /** From the length block to the site GUID. */
  distance: number;
  votes: number;
  samples: Sample[];
}

export interface Evidence {
  banner: boolean;
  /** How many anchors were tried, and the offset of the first (-1 with none). */
  anchors: number;
  firstAnchor: number;
  /** Best first. */
  candidates: Candidate[];
}

/** Tries every block position on the file's first records, and goes on past damage until one position leads. */
export async function gatherEvidence(source: ByteSource, banner: boolean): Promise<Evidence> {
  const evidence: Evidence = { banner, anchors: 0, firstAnchor: -1, candidates: [] };
  for (let from = 0; from < source.size; from += WINDOW_BYTES) {
    const base = Math.max(0, from - MAX_HEADER_BYTES);
    const bytes = await source.read(base, from - base + WINDOW_BYTES + MAX_RECORD_BYTES + MAX_PADDING);
    const view = viewOf(bytes);
    for (let at = findAnchor(view, from - base); at >= 0; at = findAnchor(view, at + 1)) {
      if (base + at >= from + WINDOW_BYTES) break;
      if (evidence.anchors++ === 0) evidence.firstAnchor = base + at;
      // Every record of WSS 3.0 starts like one of WSS 2.0, so 2.0 counts only while nothing says 3.0.
      vote(evidence, bytes, view, base, at, 3);
      if (!banner && evidence.candidates[0]?.version !== 3) vote(evidence, bytes, view, base, at, 2);
      const [best, next] = evidence.candidates;
      if (best?.votes >= ENOUGH && !ties(best, next)) return evidence;
    }
  }
  return evidence;
}

const scanner = new RecordScanner();

function vote(evidence: Evidence, bytes: Buffer, view: DataView, base: number, at: number, version: 2 | 3): void {
  for (let distance = BLOCK.size; distance <= Math.min(MAX_HEADER_BYTES, at); distance++) {
    const end = recordEnd(view, at, at - distance, version);
    if (end < 0 || !scanner.scan(view, at, end, at - distance, version)) continue;
    // Zeros after a cut pass for any number of empty fields, so a record that ends in those proves no new shape.
    if (
      version === 2 &&
      bytes[end - 1] === 0 &&
      !isFollowed(view, end) &&
      knownHeaders({ version, distance }).length === 0
    )
      continue;
    let candidate = evidence.candidates.find((known) => known.version === version && known.distance === distance);
    if (!candidate) {
      candidate = { version, distance, votes: 0, samples: [] };
      evidence.candidates.push(candidate);
    }
    if (candidate.votes++ < ENOUGH) {
      const after = Buffer.from(bytes.subarray(end, end + MAX_PADDING));
      candidate.samples.push({ offset: base + at, end: base + end, after });
    }
    evidence.candidates.sort((a, b) => b.version - a.version || b.votes - a.votes);
  }
}

function isFollowed(view: DataView, end: number): boolean {
  for (let gap = BLOCK.size; gap <= MAX_HEADER_BYTES + MAX_PADDING; gap++) if (isAnchor(view, end + gap)) return true;
  return false;
}

function ties(best: Candidate, other: Candidate | undefined): boolean {
  return other?.version === best.version && other.votes === best.votes;
}

function knownHeaders({ version, distance }: Pick<Candidate, 'version' | 'distance'>): number[] {
  return KNOWN_SHAPES.filter((shape) => shape.version === version && blockDistance(shape) === distance).map(
    (shape) => shape.headerBytes,
  );
}

/** The one layout that the evidence supports. There is none when nothing fits, or when two fit equally well. */
export function proveLayout(evidence: Evidence): Layout | undefined {
  let leaders = evidence.candidates.filter((candidate) => ties(evidence.candidates[0], candidate));
  if (leaders.length > 1) leaders = leaders.filter((candidate) => knownHeaders(candidate).length > 0);
  if (leaders.length !== 1) return undefined;
  const [{ version, distance, samples }] = leaders;

  const neighbours = samples
    .slice(1)
    .map((sample, index) => ({
      gap: sample.offset - samples[index].end,
      stride: sample.offset - samples[index].offset,
      after: samples[index].after,
    }))
    .filter(({ gap }) => gap >= distance && gap <= MAX_HEADER_BYTES + MAX_PADDING);
  const bannerBytes = evidence.banner || (version === 3 && evidence.firstAnchor > BANNER_BYTES) ? BANNER_BYTES : 0;
  const gaps = neighbours.map(({ gap }) => gap);
  const headerBytes = headerSize(leaders[0], evidence.firstAnchor - bannerBytes, gaps);
  if (headerBytes === undefined) return undefined;

  const paddings = neighbours
    .filter(({ gap }) => gap >= headerBytes && gap <= headerBytes + MAX_PADDING)
    .map(({ gap, after }) => after.subarray(0, gap - headerBytes));
  const separated = paddings.filter((padding) => padding.length === 1 && padding[0] === 0).length;
  // Records that are padded to a boundary may show no padding in a few samples, or padding that passes for a separator.
  const aligned = neighbours.every(({ stride }) => stride % 4 === 0);
  return {
    version,
    headerBytes,
    blockAt: headerBytes - distance,
    start: Math.max(0, Math.min(bannerBytes, samples[0].offset - headerBytes)),
    finalSeparator:
      paddings.length > 0 && !aligned && paddings.every(({ length }) => length > 0) && separated * 2 > paddings.length,
    noisyPadding: aligned || paddings.some((padding) => padding.some((byte) => byte !== 0)),
  };
}

/** The distance to the first anchor, unless the gaps between records show that damage has moved it. */
function headerSize(candidate: Candidate, toFirstAnchor: number, gaps: number[]): number | undefined {
  const usual: number | undefined = gaps.toSorted((a, b) => a - b)[(gaps.length - 1) >> 1];
  const near = gaps.filter((gap) => gap >= usual - MAX_PADDING);
  const withFlags = candidate.distance - BLOCK.flags;
  // A lone record, or a few with damage between them, leave only what the block and the flags need.
  const fallback = gaps.length > 0 ? Math.min(...near) : withFlags;
  const fitting = [toFirstAnchor, ...knownHeaders(candidate), fallback, fallback - 1, MAX_HEADER_BYTES].filter(
    (size) =>
      size >= candidate.distance &&
      size <= MAX_HEADER_BYTES &&
      (usual === undefined || (size <= usual && usual <= size + MAX_PADDING)),
  );
  return fitting.find((size) => size >= withFlags) ?? fitting[0];
}
