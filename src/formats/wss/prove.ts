// No file from a live farm was at hand, and an offset that is wrong by one byte would fail on every real file.
// So each file has to show its own layout: the length block is wherever its lengths land on the separators.

import { viewOf } from '../../core/hex.js';
import type { ByteSource } from '../../model/byte-source.js';
import { findAnchor, isAnchor } from './anchor.js';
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
/** Once a position is alone with this many, the others are tried only on a record that it does not fit. */
const CLEAR_LEAD = 3;
const WINDOW_BYTES = 1024 * 1024;

/** A record that checks when the length block is taken to be at some distance from it. */
interface Sample {
  offset: number;
  end: number;
  /** How many zeros follow it, as far as padding can reach. */
  zeros: number;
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
    const window = { bytes, view, base };
    for (let at = findAnchor(view, from - base); at >= 0 && base + at < from + WINDOW_BYTES; ) {
      if (evidence.anchors++ === 0) evidence.firstAnchor = base + at;
      const [leader, second] = evidence.candidates;
      let end =
        leader?.votes >= CLEAR_LEAD && !second ? vote(evidence, window, at, leader.version, leader.distance) : -1;
      if (end < 0) end = voteEverywhere(evidence, window, at);
      const [best, next] = evidence.candidates;
      if (best?.votes >= ENOUGH && !ties(best, next)) return evidence;
      at = findAnchor(view, Math.max(at + 1, end));
    }
  }
  return evidence;
}

interface Window {
  bytes: Buffer;
  view: DataView;
  base: number;
}

/** Gives the end of the shortest record that fits, or -1. */
function voteEverywhere(evidence: Evidence, window: Window, at: number): number {
  let shortest = -1;
  for (const version of [3, 2] as const) {
    // Every record of WSS 3.0 starts like one of WSS 2.0, so 2.0 counts only while nothing says 3.0.
    if (version === 2 && (evidence.banner || evidence.candidates[0]?.version === 3)) break;
    for (let distance = BLOCK.size; distance <= Math.min(MAX_HEADER_BYTES, at); distance++) {
      const end = vote(evidence, window, at, version, distance);
      if (end >= 0 && (shortest < 0 || end < shortest)) shortest = end;
    }
  }
  return shortest;
}

const scanner = new RecordScanner();

/** Counts the record for this position if it checks there, and gives its end; otherwise -1. */
function vote(evidence: Evidence, { bytes, view, base }: Window, at: number, version: 2 | 3, distance: number): number {
  const end = distance > at ? -1 : recordEnd(view, at, at - distance, version);
  if (end < 0 || !scanner.scan(view, at, end, at - distance, version)) return -1;
  // Zeros after a cut pass for any number of empty fields, so a record that ends in those proves no new shape.
  const endsInZeros = version === 2 && bytes[end - 1] === 0 && !isFollowed(view, end);
  if (endsInZeros && knownHeaders({ version, distance }).length === 0) return -1;

  let candidate = evidence.candidates.find((known) => known.version === version && known.distance === distance);
  if (!candidate) {
    candidate = { version, distance, votes: 0, samples: [] };
    evidence.candidates.push(candidate);
  }
  if (candidate.votes++ < ENOUGH) {
    let zeros = 0;
    while (zeros < MAX_PADDING && bytes[end + zeros] === 0) zeros++;
    candidate.samples.push({ offset: base + at, end: base + end, zeros });
  }
  evidence.candidates.sort((a, b) => b.version - a.version || b.votes - a.votes);
  return end;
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
      zeros: samples[index].zeros,
    }))
    .filter(({ gap }) => gap >= distance && gap <= MAX_HEADER_BYTES + MAX_PADDING);
  const bannerBytes = evidence.banner || (version === 3 && evidence.firstAnchor > BANNER_BYTES) ? BANNER_BYTES : 0;
  const gaps = neighbours.map(({ gap }) => gap);
  const headerBytes = headerSize(leaders[0], evidence.firstAnchor - bannerBytes, gaps);
  if (headerBytes === undefined) return undefined;

  const paddings = neighbours
    .filter(({ gap }) => gap >= headerBytes && gap <= headerBytes + MAX_PADDING)
    .map(({ gap, zeros }) => ({ length: gap - headerBytes, zeros }));
  const separated = paddings.filter(({ length, zeros }) => length === 1 && zeros > 0).length;
  // Records that are padded to a boundary may show no padding in a few samples, or padding that passes for a separator.
  const aligned = neighbours.every(({ stride }) => stride % 4 === 0);
  return {
    version,
    headerBytes,
    blockAt: headerBytes - distance,
    start: Math.max(0, Math.min(bannerBytes, samples[0].offset - headerBytes)),
    finalSeparator:
      paddings.length > 0 && !aligned && paddings.every(({ length }) => length > 0) && separated * 2 > paddings.length,
    noisyPadding: aligned || paddings.some(({ length, zeros }) => zeros < length),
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
