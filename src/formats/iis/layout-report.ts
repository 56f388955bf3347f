// `inspect --layout`. People paste this into bug reports, so it holds no value of any line: only field names and counts.
import { VERSION } from '../../core/package.js';
import type { ByteSource } from '../../model/byte-source.js';
import type { LayoutReport, RecordLayout } from '../../model/log-format.js';

export async function layoutReport(file: ByteSource, layout: RecordLayout): Promise<LayoutReport> {
  const counts = { records: 0, 'damaged spans': 0, 'damaged bytes': 0 };
  const lists = new Set<string>();
  let ending = {};
  for await (const { count, spans, tail, layout: ofChunk } of layout.decode(file)) {
    lists.add(ofChunk.stored.replace(/^\S+ /, ''));
    counts.records += count;
    counts['damaged spans'] += spans.length;
    for (const { start, end } of spans) counts['damaged bytes'] += end - start;
    ending = {
      'unread bytes at the end': tail?.span ? tail.span.end - tail.span.start : 0,
      'trailing zeros': tail?.zeros,
    };
  }
  const about = { 'moss-etl': VERSION, bytes: file.size, verdict: 'an IIS log', layout: layout.description };
  return { ...about, fields: [...lists].join('; '), ...counts, ...ending };
}
