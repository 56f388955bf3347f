// The declaration of a record. Everything that needs a record's values as strings reads them through it.
// A load's fast path makes no strings, and has its own walk in fields.ts. A property test holds the two equal.
import { createRequire } from 'node:module';
import type { Parser } from 'binary-parser/dist/binary_parser.js';
import { viewOf } from '../../core/hex.js';
import { decodeField, type TextCodec } from '../../model/text-codec.js';
import { COMMON_TEXT, type RecordValues, TEXT_COLUMNS, type TextColumn } from './hit.js';
import { BLOCK, blockDistance, GUID_BYTES, type RecordShape } from './layout.js';
import { flagsByte } from './record.js';

/** WSS 2.0 has no `webid` and no `command`. */
type RawRecord = Record<'id' | 'time' | (typeof COMMON_TEXT)[number], Buffer> &
  Partial<Record<'webid' | 'command', Buffer>> &
  Record<'status' | 'bytes', number>;

const SEPARATOR = 1;
const parsers = new Map<number, Parser>();

/** It starts at the record's length block. */
function declareRecord(shape: RecordShape): Parser {
  // Most loads never need it, so it is loaded at first use.
  const library: { Parser: typeof Parser } = createRequire(import.meta.url)('binary-parser');
  const record = new library.Parser()
    .uint16le('webappLength')
    .uint16le('sitecollectionLength')
    .uint16le('urlLength')
    .seek(2)
    .uint32le('bytes')
    .uint16le('status')
    .uint16le('userLength')
    .uint16le('querystringLength')
    .uint16le('referralLength')
    .uint16le('useragentLength')
    .uint16le('commandLength')
    .seek(blockDistance(shape) - BLOCK.size)
    .buffer('id', { length: GUID_BYTES })
    .seek(SEPARATOR)
    .buffer('time', { length: 'HH:MM:SS'.length });
  for (const column of COMMON_TEXT) record.seek(SEPARATOR).buffer(column, { length: `${column}Length` });
  if (shape.version === 2) return record;
  return record
    .seek(SEPARATOR)
    .buffer('webid', { length: GUID_BYTES })
    .seek(SEPARATOR)
    .buffer('command', { length: 'commandLength' });
}

function parserFor(shape: RecordShape): Parser {
  const key = blockDistance(shape) * 10 + shape.version;
  const parser = parsers.get(key) ?? declareRecord(shape);
  parsers.set(key, parser);
  return parser;
}

/** The values of the good record whose site GUID is at `at`, and the first of its fields that did not decode. */
export function parseRecord(
  shape: RecordShape,
  bytes: Buffer,
  at: number,
  codecs: readonly TextCodec[],
): { values: RecordValues; undecodable: TextColumn | undefined } {
  const block = at - blockDistance(shape);
  const raw: RawRecord = parserFor(shape).parse(bytes.subarray(block));
  const values: RecordValues = {
    id: raw.id.toString('latin1').toLowerCase(),
    time: raw.time.toString('latin1'),
    webapp: '',
    sitecollection: '',
    url: '',
    user: '',
    referral: '',
    command: '',
    useragent: '',
    querystring: '',
    webid: raw.webid?.toString('latin1').toLowerCase() ?? null,
    status: raw.status,
    bytes: raw.bytes,
    flags: flagsByte(viewOf(bytes), block, shape.blockAt),
  };
  let undecodable: TextColumn | undefined;
  for (const column of TEXT_COLUMNS) {
    const field = raw[column];
    if (!field?.length) continue;
    const { text, lossless } = decodeField(field, codecs);
    values[column] = text;
    if (!lossless) undecodable ??= column;
  }
  return { values, undecodable };
}
