import { EtlError, UsageError } from '../../core/errors.js';
import type { Host } from '../../core/host.js';
import { counted } from '../../core/text.js';
import { findAnchor } from '../../formats/wss/anchor.js';
import { BLANK, COLUMNS, parseAssignments } from '../../formats/wss/assignments.js';
import { COMMON_TEXT, type RecordValues, TEXT_COLUMNS } from '../../formats/wss/hit.js';
import { ANCHOR_BYTES, GUID_BYTES, longestGap, MAX_PADDING, MAX_RECORD_BYTES } from '../../formats/wss/layout.js';
import { type Salvage, salvage } from '../../formats/wss/salvage.js';
import { PRUNED } from '../../ledger/entries.js';
import { isSpan, type Rejection } from '../../ledger/rejection.js';
import { TextScreen } from '../../load/screen.js';
import { recorded } from '../../runs/recorded.js';
import type { Settings } from '../../settings/settings.js';
import type { Database, TextLimits } from '../../store/database.js';
import { changeRejections, type QueueChange, readStored, recordOf, type StoredRejection } from './change.js';
import { chooseRejections } from './list.js';

/** Loads a rejection's record with some values given by hand. Gives what to tell the user. */
export async function fixRejection(
  db: Database,
  settings: Settings,
  host: Host,
  id: number,
  assignments: string[],
): Promise<string> {
  const chosen = await chooseRejections(db, [id]);
  const [stored] = await readStored(db, [id]);
  const set = parseAssignments(assignments, stored.day, settings.dateOrder);
  if (stored.raw_bytes.length === 0) throw pruned(id);
  const held = salvage(...recordOf(stored), settings.codec, !isSpan(stored));
  const values = completed(held, set, settings, await db.textLimits());
  const blank = COLUMNS.filter((column) => !(column in held.values || column in set));

  return recorded('fix', db, settings, host, async (run) => {
    let rest: Rejection[] | undefined;
    const fix = async (rejection: StoredRejection, change: QueueChange): Promise<void> => {
      if (isSpan(rejection)) {
        await checkPlaceIsFree(rejection, change);
        await change.loadUnread(rejection, values);
      } else {
        if ((await change.entryOf(rejection)).marks & PRUNED) throw pruned(id);
        await change.loadRecord(rejection, values, true);
      }
      rest = isSpan(rejection) ? requeueRest(rejection, change, held.end, values) : [];
      const before = Object.fromEntries(Object.keys(set).map((name) => [name, held.values[name as 'id'] ?? null]));
      change.close(rejection, 'fixed', JSON.stringify({ before, set, blank }));
    };
    await changeRejections({ db, run, host }, chosen, fix, () => undefined);
    if (!rest) throw new EtlError(`Rejection ${id} was closed by another run meanwhile.`);

    // The values stay out of the run's log, which prune does not reach.
    const said = [
      `Fixed rejection ${id}: set ${Object.keys(set).join(', ')} at offset ${stored.file_offset} of ${stored.path}.`,
    ];
    if (blank.length > 0) said.push(`These could not be read and are left empty: ${blank.join(', ')}.`);
    if (rest.length > 0) {
      said.push(
        `The rest may hold more records, and is open as rejection ${rest.map((one) => one.error_id).join(' and ')}.`,
      );
    }
    run.root.emit('OnInformation', said.join(' '));
    return said.join(' ');
  });
}

function pruned(id: number): EtlError {
  return new EtlError(`Rejection ${id} is pruned, and can only be dismissed.`);
}

function completed(held: Salvage, set: Partial<RecordValues>, { codec }: Settings, limits: TextLimits): RecordValues {
  const values = { ...BLANK, ...held.values, ...set };
  const needed = (['id', 'time'] as const).filter((column) => values[column] === '');
  if (needed.length > 0)
    throw new UsageError(`The record's ${needed.join(' and ')} can't be read. Add --set for that.`);
  const garbled = held.undecodable.filter((column) => !(column in set));
  if (garbled.length > 0) {
    throw new UsageError(`The record's ${garbled.join(' and ')} is not ${codec.name} text. Add --set or --encoding.`);
  }
  const [fault] = new TextScreen(codec, limits).fit({ ...values });
  if (fault) {
    throw new UsageError(
      `The ${fault.column} does not fit its column, ${limits[fault.column]?.type}. --set one that does.`,
    );
  }
  return values;
}

/** A second row at or near a record's place would be that hit twice. */
async function checkPlaceIsFree(rejection: StoredRejection, change: QueueChange): Promise<void> {
  const offset = rejection.file_offset;
  const reach = [offset - MAX_RECORD_BYTES, offset + ANCHOR_BYTES] as const;
  await change.ledger.load(...reach);
  const entries = change.ledger.entries(change.logOf(rejection), ...reach);
  const nearest = entries.indexFrom(offset + ANCHOR_BYTES) - 1;
  if (nearest < 0 || entries.end(nearest) + MAX_PADDING <= offset) return;
  throw new EtlError(
    `The log has a record at offset ${entries.offset(nearest)} already, and where another one starts is not known. ` +
      `Load a sound copy of the file, or dismiss rejection ${rejection.error_id}.`,
  );
}

/** Queues the parts of a span that the fixed record does not account for. `end` is that record's, in the bytes. */
function requeueRest(
  span: StoredRejection,
  change: QueueChange,
  end: number | undefined,
  values: RecordValues,
): Rejection[] {
  const [{ layout, bytes, view }, at] = recordOf(span);
  const { headerBytes } = layout;
  const size = span.span_end - span.span_start;
  const shortest = ANCHOR_BYTES + COMMON_TEXT.length - 1 + (layout.version === 3 ? GUID_BYTES + 2 : 0);
  const next = findAnchor(view, at + ANCHOR_BYTES);
  /** Each is where a part starts, where its first site GUID is or should be, and where it ends. */
  const parts: [number, number, number][] = [];

  if (end !== undefined && (next < 0 || next >= end)) {
    const from = bytes[end] === 0 ? end + 1 : end;
    const anchor = next >= 0 && next - end <= longestGap(layout) ? next : from + headerBytes;
    if (size - from > MAX_PADDING) parts.push([from, anchor, size]);
  } else {
    // With no end to go by, the values tell the least that the record took. No place can be given to what may follow
    // it, so that part keeps the record's own, and can be dismissed but not fixed.
    const text = TEXT_COLUMNS.reduce((sum, column) => sum + values[column].length, 0);
    const until = next < 0 ? size : Math.max(at, next - headerBytes);
    const cutShort = span.code === 'incomplete' && next < 0;
    if (!cutShort && until - (at + shortest + text) >= headerBytes + shortest) parts.push([0, at, until]);
    if (next >= 0) parts.push([until, next, size]);
  }

  return parts.map(([from, anchor, to]) => {
    const { span_start: base, path, error_id } = span;
    const place = { file_offset: base + anchor, span_start: base + from, span_end: base + to };
    const rest: Rejection = { error_id: 0, log: change.logOf(span), code: 'damaged', state: 'open', ...place };
    const message = `The fix of rejection ${error_id} loaded one record. These ${counted(to - from, 'byte')} may hold more.`;
    change.ledger.reject(change.changes, rest, {
      path,
      column_name: null,
      message,
      raw_bytes: bytes.subarray(from, to),
    });
    return rest;
  });
}
