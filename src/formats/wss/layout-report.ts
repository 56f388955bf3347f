// `inspect --layout`. People paste this into bug reports, so it holds no path, no text and no GUID: only sizes and places.
import { VERSION } from '../../core/package.js';
import type { ByteSource } from '../../model/byte-source.js';
import type { LayoutReport } from '../../model/log-format.js';
import { TextCheck } from '../../model/text-check.js';
import type { TextCodec } from '../../model/text-codec.js';
import { ProvenWssLayout, WSS } from './format.js';
import { examineFile, type Finding } from './identify.js';
import { ANCHOR_BYTES, BANNER_BYTES, describeLayout, type Layout, MAX_HEADER_BYTES } from './layout.js';
import type { Evidence } from './prove.js';

const VERDICTS: Record<Finding['kind'], string> = {
  log: 'a usage log whose layout is proven',
  'no-hits': 'a usage log with no hits',
  'not-written': 'empty, or ends inside the banner: not written yet',
  other: 'not a usage log: no banner, and no record anchor in its first 64 KiB',
  unproven: 'no layout can be proven',
};

export async function layoutReport(file: ByteSource, codec: TextCodec): Promise<LayoutReport> {
  const found = await examineFile(file);
  const report = { 'moss-etl': VERSION, bytes: file.size, verdict: VERDICTS[found.kind] };
  if (found.kind === 'log') {
    return { ...report, ...evidenceReport(found.evidence), ...(await recordReport(file, found.layout, codec)) };
  }
  if (found.kind !== 'unproven') return report;
  const { evidence } = found;
  return { ...report, why: whyUnproven(evidence), ...evidenceReport(evidence), ...(await firstRecord(file, evidence)) };
}

function whyUnproven({ anchors, candidates }: Evidence): string {
  if (anchors === 0) return 'no record anchor (a GUID and a time, each followed by NUL) was found';
  return candidates.length === 0
    ? `at no place in the ${MAX_HEADER_BYTES} bytes before an anchor do the lengths land on the separators`
    : 'no one place for the length block fits better than the others, or the header is too long';
}

function evidenceReport({ banner, anchors, firstAnchor, candidates }: Evidence): LayoutReport {
  const fits = candidates.slice(0, 5).map(({ version, distance, votes }) => `${distance} (WSS ${version}.0): ${votes}`);
  return {
    banner,
    'anchors tried': anchors,
    'first anchor at': firstAnchor < 0 ? 'none' : firstAnchor,
    'records that fit, by distance from length block to anchor': fits.join('; ') || 'none',
  };
}

async function recordReport(file: ByteSource, layout: Layout, codec: TextCodec): Promise<LayoutReport> {
  const check = new TextCheck(WSS.table, codec);
  const counts = { records: 0, 'records whose text does not decode': 0, 'damaged spans': 0, 'damaged bytes': 0 };
  let ending = {};
  for await (const chunk of new ProvenWssLayout(layout).decode(file)) {
    counts.records += chunk.count;
    counts['damaged spans'] += chunk.spans.length;
    for (const { start, end } of chunk.spans) counts['damaged bytes'] += end - start;
    for (let index = 0; index < chunk.count; index++) {
      const faults = check.passes(chunk, index)
        ? []
        : check.examine(chunk.layout, chunk.bytes, chunk.starts[index]).faults;
      counts['records whose text does not decode'] += faults.length;
    }
    const { span, zeros } = chunk.tail ?? {};
    ending = { 'unread bytes at the end': span ? span.end - span.start : 0, 'trailing zeros': zeros };
  }
  return { layout: describeLayout(layout), 'final separator': layout.finalSeparator, ...counts, ...ending };
}

/** The numbers from which a maintainer can work the layout out. */
async function firstRecord(file: ByteSource, { banner, firstAnchor }: Evidence): Promise<LayoutReport> {
  if (firstAnchor < 0) return {};
  const from = Math.max(banner ? Math.min(BANNER_BYTES, firstAnchor) : 0, firstAnchor - MAX_HEADER_BYTES);
  const header = (await file.read(from, firstAnchor - from)).toString('latin1');
  // After damage, what comes before an anchor can be another record's text, in one byte a character or in two.
  const masked = header.replace(/[ -\xff]{3,}|(?:[A-Za-z\\/.]\0){3,}/g, (text) => '\u0100'.repeat(text.length));
  const hex = [...masked].map((byte) => (byte === '\u0100' ? '..' : byte.charCodeAt(0).toString(16).padStart(2, '0')));
  const fields = (await file.read(firstAnchor + ANCHOR_BYTES, 8192)).toString('latin1').split('\0').slice(0, 12);
  return {
    'bytes before the first anchor, with possible text as ..': hex.join(' '),
    'lengths between the NULs after it': fields.map((field) => field.length).join(' '),
  };
}
