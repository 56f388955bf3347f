// What can still be read of a rejection's first record. A field counts only when its bounds are where they should be.

import { viewOf } from '../../core/hex.js';
import type { FixedSpan, Salvage, SpanPart } from '../../model/log-format.js';
import { decodeField, type TextCodec } from '../../model/text-codec.js';
import { findAnchor, isGuid, secondsOfDay } from './anchor.js';
import { COMMON_TEXT, type RecordValues, TEXT_COLUMNS } from './hit.js';
import {
  ANCHOR_BYTES,
  blockDistance,
  GUID_BYTES,
  longestGap,
  MAX_PADDING,
  PROCESSED_MARK,
  type RecordShape,
  TIME_AT,
} from './layout.js';
import { bytesSent, fieldLength, flagsByte, httpStatus } from './record.js';

/** A rejection's stored bytes, and the shape of its log's records. */
export interface RecordBytes {
  layout: RecordShape;
  bytes: Buffer;
  view: DataView;
}

type Bounds = [from: number, to: number];
/** The record's fields after its time, in order. */
const FIELDS = [...COMMON_TEXT, 'webid', 'command'] as const;
const WEB_FIELD = COMMON_TEXT.length;

/** `whole`: the decoder found the record sound, and only its text was refused. */
export function salvage(record: RecordBytes, at: number, codecs: readonly TextCodec[], whole: boolean): Salvage {
  const { layout, bytes, view } = record;
  const found: Salvage = { values: {}, undecodable: [], end: undefined };
  const { values } = found;
  const id = guidIn(record, [at, at + GUID_BYTES]);
  if (id) values.id = id;
  const time = bytes.toString('latin1', at + TIME_AT, at + ANCHOR_BYTES - 1);
  if (/^\d\d:\d\d:\d\d$/.test(time) && secondsOfDay(view, at + TIME_AT) >= 0) values.time = time;

  const block = at - blockDistance(layout);
  if (block < 0 || at > bytes.length) return found;
  const measured = byLengths(record, at, whole);
  // Lengths that lead to the web GUID are right, whatever has happened to the text.
  const fields = measured[WEB_FIELD] ? measured : (bySeparators(record, at) ?? measured);
  fields.forEach((bounds, field) => {
    const column = FIELDS[field];
    if (!bounds) return;
    if (column === 'webid') values.webid = guidIn(record, bounds) ?? null;
    else {
      const { text, lossless } = decodeField(bytes.subarray(...bounds), codecs);
      values[column] = text;
      if (!lossless) found.undecodable.push(column);
    }
  });
  found.end = fields.at(-1)?.[1];
  if (layout.version === 2) Object.assign(values, { webid: null, command: '' });

  const status = httpStatus(view, block);
  if (whole || (status >= 100 && status < 600 && fields[0])) {
    Object.assign(values, { status, bytes: bytesSent(view, block), flags: flagsByte(view, block, layout.blockAt) });
  }
  return found;
}

function guidIn({ bytes, view }: RecordBytes, [from, to]: Bounds): string | undefined {
  const fits = to - from === GUID_BYTES && to <= bytes.length && isGuid(view, from);
  return fits ? bytes.toString('latin1', from, to).toLowerCase() : undefined;
}

/** Follows the header's lengths, which gets past text that was overwritten. */
function byLengths(record: RecordBytes, at: number, whole: boolean): (Bounds | undefined)[] {
  const { layout, bytes, view } = record;
  const count = layout.version === 3 ? FIELDS.length : COMMON_TEXT.length;
  const fields: (Bounds | undefined)[] = [];
  const separates = (place: number, field: number): boolean =>
    bytes[place] === 0 || (field === 0 && bytes[place] === PROCESSED_MARK);
  for (let field = 0, from = at + ANCHOR_BYTES; field < count; field++) {
    const column = FIELDS[field];
    const to =
      from +
      (column === 'webid' ? GUID_BYTES : fieldLength(view, at - blockDistance(layout), TEXT_COLUMNS.indexOf(column)));
    const last = field === count - 1;
    // A run of zeros would pass for any number of empty fields, and a wrong length may land on a later separator.
    const placed = fields[field - 1] !== undefined || (to > from && separates(from - 1, field - 1));
    const closed = separates(to, field) || (last && to === bytes.length);
    const sound = column === 'webid' ? guidIn(record, [from, to]) : !bytes.subarray(from, to).includes(0);
    fields.push(whole || (placed && closed && sound) ? [from, to] : undefined);
    from = to + 1;
  }
  return fields;
}

/** Follows the separators, for a header that was overwritten. The web GUID proves the count, so WSS 2.0 can't. */
function bySeparators(record: RecordBytes, at: number): Bounds[] | undefined {
  const { layout, bytes } = record;
  if (layout.version === 2 || bytes[at + ANCHOR_BYTES - 1] !== 0) return undefined;
  const fields: Bounds[] = [];
  for (let from = at + ANCHOR_BYTES; fields.length < FIELDS.length; ) {
    const to = bytes.indexOf(0, from);
    if (to < 0) return undefined;
    fields.push([from, to]);
    from = to + 1;
  }
  return guidIn(record, fields[WEB_FIELD]) ? fields : undefined;
}

export function restOfSpan(layout: RecordShape, span: FixedSpan, values: RecordValues): SpanPart[] {
  const { bytes, size, at, end, incomplete } = span;
  const { headerBytes } = layout;
  const next = findAnchor(viewOf(bytes), at + ANCHOR_BYTES);
  if (end !== undefined && (next < 0 || next >= end)) {
    const from = bytes[end] === 0 ? end + 1 : end;
    const anchor = next >= 0 && next - end <= longestGap(layout) ? next : from + headerBytes;
    return size - from > MAX_PADDING ? [{ from, at: anchor, to: size }] : [];
  }

  // The fixed record's end is not known, but its values tell the least room that it took. If another record fits in
  // what is left, that part stays open. It keeps the fixed record's offset, so it can be dismissed but not fixed.
  const shortest = ANCHOR_BYTES + COMMON_TEXT.length - 1 + (layout.version === 3 ? GUID_BYTES + 2 : 0);
  const text = TEXT_COLUMNS.reduce((sum, column) => sum + values[column].length, 0);
  const until = next < 0 ? size : Math.max(at, next - headerBytes);
  const cutShort = incomplete && next < 0;
  const parts: SpanPart[] = [];
  if (!cutShort && until - (at + shortest + text) >= headerBytes + shortest) parts.push({ from: 0, at, to: until });
  if (next >= 0) parts.push({ from: until, at: next, to: size });
  return parts;
}
