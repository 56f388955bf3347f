// `inspect --layout`. People paste this into bug reports, so it holds no path, no text and no GUID: only sizes and places.
import { VERSION } from '../../core/package.js';
import { TextScreen } from '../../load/screen.js';
import { openNamedFile } from '../../maintain/read-file.js';
import type { ByteSource } from '../../model/byte-source.js';
import type { TextCodec } from '../../model/text-codec.js';
import { decode } from './decoder.js';
import { type Identity, identify } from './identify.js';
import { ANCHOR_BYTES, BANNER_BYTES, describeLayout, type Layout, MAX_HEADER_BYTES } from './layout.js';
import type { Evidence } from './prove.js';

type Report = Record<string, string | number | boolean>;

const VERDICTS: Record<Identity['kind'], string> = {
  'usage-log': 'a usage log whose layout is proven',
  'no-hits': 'a usage log with no hits',
  'not-written': 'empty, or ends inside the banner: not written yet',
  other: 'not a usage log: no banner, and no record anchor in its first 64 KiB',
  unproven: 'no layout can be proven',
};

export async function layoutReport(path: string, codec: TextCodec): Promise<Report> {
  const file = await openNamedFile(path);
  try {
    const identity = await identify(file);
    const report = { 'moss-etl': VERSION, bytes: file.size, verdict: VERDICTS[identity.kind] };
    if (identity.kind === 'usage-log') {
      return { ...report, ...evidenceReport(identity.evidence), ...(await recordReport(file, identity.layout, codec)) };
    }
    if (identity.kind !== 'unproven') return report;
    const { evidence } = identity;
    return {
      ...report,
      why: whyUnproven(evidence),
      ...evidenceReport(evidence),
      ...(await firstRecord(file, evidence)),
    };
  } finally {
    await file.close();
  }
}

function whyUnproven({ anchors, candidates }: Evidence): string {
  if (anchors === 0) return 'no record anchor (a GUID and a time, each followed by NUL) was found';
  return candidates.length === 0
    ? `at no place in the ${MAX_HEADER_BYTES} bytes before an anchor do the lengths land on the separators`
    : 'no one place for the length block fits better than the others, or the header is too long';
}

function evidenceReport({ banner, anchors, firstAnchor, candidates }: Evidence): Report {
  const fits = candidates.slice(0, 5).map(({ version, distance, votes }) => `${distance} (WSS ${version}.0): ${votes}`);
  return {
    banner,
    'anchors tried': anchors,
    'first anchor at': firstAnchor < 0 ? 'none' : firstAnchor,
    'records that fit, by distance from length block to anchor': fits.join('; ') || 'none',
  };
}

async function recordReport(file: ByteSource, layout: Layout, codec: TextCodec): Promise<Report> {
  const screen = new TextScreen(codec, {});
  const counts = { records: 0, 'records whose text does not decode': 0, 'damaged spans': 0, 'damaged bytes': 0 };
  let ending = {};
  for await (const chunk of decode(file, layout)) {
    counts.records += chunk.count;
    counts['damaged spans'] += chunk.spans.length;
    for (const { start, end } of chunk.spans) counts['damaged bytes'] += end - start;
    for (let index = 0; index < chunk.count; index++) {
      const faults = screen.passes(chunk, index) ? [] : screen.examine(chunk, chunk.starts[index]).faults;
      counts['records whose text does not decode'] += faults.length;
    }
    const { span, zeros } = chunk.tail ?? {};
    ending = { 'unread bytes at the end': span ? span.end - span.start : 0, 'trailing zeros': zeros };
  }
  return { layout: describeLayout(layout), 'final separator': layout.finalSeparator, ...counts, ...ending };
}

/** The numbers from which a maintainer can work the layout out. */
async function firstRecord(file: ByteSource, { banner, firstAnchor }: Evidence): Promise<Report> {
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
