import type { TextCodec } from '../../model/text-codec.js';
import { COMMON_TEXT, type RecordValues, TEXT_COLUMNS, type TextColumn } from './hit.js';
import { ANCHOR_BYTES, blockDistance, GUID_BYTES, type RecordShape, TIME_AT } from './layout.js';
import { bytesSent, fieldLength, flagsByte, httpStatus } from './record.js';

/** Bytes that hold whole records with their headers: a chunk, or a rejection's stored bytes. */
export interface RecordBytes {
  layout: RecordShape;
  bytes: Buffer;
  view: DataView;
}

export interface DecodedRecord {
  /** Text that did not decode has replacement characters. */
  values: RecordValues;
  /** The first field that did not decode. */
  undecodable: TextColumn | undefined;
}

/** Makes the values of the good record anchored at `at`. Pass no codec for one that is known to be ASCII. */
export function readRecord({ layout, bytes, view }: RecordBytes, at: number, codec?: TextCodec): DecodedRecord {
  const block = at - blockDistance(layout);
  const values: RecordValues = {
    id: guidAt(bytes, at),
    time: bytes.toString('latin1', at + TIME_AT, at + ANCHOR_BYTES - 1),
    webapp: '',
    sitecollection: '',
    url: '',
    user: '',
    referral: '',
    command: '',
    useragent: '',
    querystring: '',
    webid: null,
    status: httpStatus(view, block),
    bytes: bytesSent(view, block),
    flags: flagsByte(view, block, layout.blockAt),
  };
  let undecodable: TextColumn | undefined;
  let from = at + ANCHOR_BYTES;
  const fields = layout.version === 3 ? TEXT_COLUMNS.length : COMMON_TEXT.length;
  for (let field = 0; field < fields; field++) {
    if (field === COMMON_TEXT.length) {
      values.webid = guidAt(bytes, from);
      from += GUID_BYTES + 1;
    }
    const to = from + fieldLength(view, block, field);
    const column = TEXT_COLUMNS[field];
    if (to > from && !codec) values[column] = bytes.toString('latin1', from, to);
    else if (to > from && codec) {
      const raw = bytes.subarray(from, to);
      values[column] = codec.decode(raw);
      if (!codec.accepts(raw, values[column])) undecodable ??= column;
    }
    from = to + 1;
  }
  return { values, undecodable };
}

function guidAt(bytes: Buffer, at: number): string {
  return bytes.toString('latin1', at, at + GUID_BYTES).toLowerCase();
}
