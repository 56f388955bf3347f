import { viewOf } from '../../core/hex.js';
import { type ByteSource, contentEnd } from '../../model/byte-source.js';
import { findAnchor } from './anchor.js';
import { ANCHOR_BYTES, BANNER, BANNER_BYTES, type Layout, MAX_HEADER_BYTES } from './layout.js';
import { type Evidence, gatherEvidence, proveLayout } from './prove.js';

const SNIFF_BYTES = 64 * 1024;

/** The format's `Identity`, with what `inspect --layout` needs to explain it. */
export type Finding =
  | { kind: 'log'; layout: Layout; evidence: Evidence }
  | { kind: 'no-hits' | 'not-written'; zeros: number }
  | { kind: 'other' }
  | { kind: 'unproven'; inFirstRecord: boolean; evidence: Evidence };

/** Tells what a file is from its bytes alone. */
export async function examineFile(source: ByteSource): Promise<Finding> {
  const head = await source.read(0, SNIFF_BYTES + ANCHOR_BYTES);
  const banner = head.toString('latin1', 0, BANNER.length) === BANNER;
  if (!banner && findAnchor(viewOf(head), 0) < 0) {
    const text = head.toString('latin1', 0, BANNER.length).replace(/\0+$/, '');
    const unwritten = BANNER.startsWith(text) && (await contentEnd(source, text.length)) === text.length;
    return unwritten ? { kind: 'not-written', zeros: source.size - text.length } : { kind: 'other' };
  }
  if (banner && source.size < BANNER_BYTES) return { kind: 'not-written', zeros: 0 };

  const evidence = await gatherEvidence(source, banner);
  const layout = proveLayout(evidence);
  if (layout) return { kind: 'log', layout, evidence };

  const start = banner ? BANNER_BYTES : 0;
  const written = (await contentEnd(source, start)) - start;
  if (written === 0) return { kind: 'no-hits', zeros: source.size - start };
  const inFirstRecord =
    evidence.anchors === 0
      ? written < MAX_HEADER_BYTES + ANCHOR_BYTES
      : evidence.anchors === 1 && evidence.firstAnchor - start <= MAX_HEADER_BYTES;
  return { kind: 'unproven', inFirstRecord, evidence };
}
