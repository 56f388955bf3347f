// One file against the table, field by field. Which log it is follows from its records, as it does in a load.
import { dirname } from 'node:path';
import type { Day } from '../../core/day.js';
import type { Host } from '../../core/host.js';
import type { Chunk } from '../../formats/wss/decoder.js';
import { type Hit, TEXT_COLUMNS, toHit } from '../../formats/wss/hit.js';
import { identify } from '../../formats/wss/identify.js';
import { readRecord } from '../../formats/wss/values.js';
import { pairUp, reachOf } from '../../ledger/compare.js';
import { DayLedger } from '../../ledger/day-ledger.js';
import { ALTERED, type Entries, PRUNED, REJECTED } from '../../ledger/entries.js';
import { dayLock, type Log } from '../../ledger/log.js';
import { judge } from '../../ledger/verdict.js';
import { UNPROVEN } from '../../load/load-file.js';
import { Reading } from '../../load/reading.js';
import { compare } from '../../load/recognize.js';
import type { ByteSource } from '../../model/byte-source.js';
import type { TextCodec } from '../../model/text-codec.js';
import type { Settings } from '../../settings/settings.js';
import type { FoundFile } from '../../source/find.js';
import { placeOf } from '../../source/place.js';
import type { Database } from '../../store/database.js';
import { query } from '../../store/sql.js';
import { type Finding, finding, Observations } from './findings.js';
import { isIntact, type StoredHit } from './table.js';

const COLUMNS: (keyof Hit)[] = ['id', 'time', ...TEXT_COLUMNS, 'webid', 'status', 'bytes', 'flags'];

export interface FileCheck {
  /** How many records were compared with a row; absent when the file was not compared. */
  records?: number;
  findings: Finding[];
}

export async function checkFile(
  db: Database,
  settings: Settings,
  host: Host,
  { path, foundIn, source }: FoundFile,
  file: ByteSource,
): Promise<FileCheck> {
  const not = (kind: 'skipped' | 'unreadable', why: string | undefined): FileCheck => ({
    findings: [finding(kind, { file_id: null, day: null, path }, null, `. ${why}`)],
  });
  const identity = await identify(file);
  if (identity.kind === 'other') return not('skipped', 'It is not a usage log.');
  if (identity.kind === 'not-written') return not('skipped', 'It is not written yet.');
  if (identity.kind === 'unproven') return not('unreadable', UNPROVEN);
  if (identity.kind !== 'usage-log') return { records: 0, findings: [] };

  const place = placeOf([dirname(path), foundIn], settings);
  const day = place.day ?? (await db.rows<{ day: Day }>(query('day-of-path'), { path }))[0]?.day;
  if (!day) return not('unreadable', place.problem);

  const release = await db.lock(dayLock(day), host.signal);
  try {
    const ledger = await DayLedger.read(db, day);
    const reading = new Reading(file, identity.layout, host.clock);
    const verdict = judge((await compare(reading, ledger, () => undefined)).matches, source.server, path);
    const logs = verdict.kind === 'load' ? verdict.matches.map(({ log }) => log) : [verdict.log];
    const check = new FieldCheck(db, ledger, logs, settings.codec);
    for await (const chunk of reading.chunks()) await check.take(chunk);
    const findings = check.observations.about({ file_id: logs[0]?.file_id ?? null, day, path });
    return { records: check.records, findings };
  } finally {
    await release();
  }
}

/** What one log has for the records of a chunk. */
interface Holding {
  entries: Entries;
  pairs: Int32Array;
  rows: Map<number, StoredHit>;
}

class FieldCheck {
  records = 0;
  readonly observations = new Observations();

  constructor(
    private readonly db: Database,
    private readonly ledger: DayLedger,
    private readonly logs: Log[],
    private readonly codec: TextCodec,
  ) {}

  async take(chunk: Chunk): Promise<void> {
    for (const span of [...chunk.spans, chunk.tail?.span]) if (span) this.observations.note('damaged', span.offset);
    if (chunk.count === 0) return;
    const reach = reachOf(chunk);
    await this.ledger.load(...reach);
    const range = { from_offset: chunk.base + chunk.starts[0], to_offset: chunk.base + chunk.starts[chunk.count - 1] };
    const holdings: Holding[] = [];
    for (const log of this.logs) {
      const entries = this.ledger.entries(log, ...reach);
      const pairs = new Int32Array(chunk.count);
      pairUp(chunk, entries, pairs);
      const rows = await this.db.rows<StoredHit>(query('rows-in-range'), { file_id: log.file_id, ...range });
      holdings.push({ entries, pairs, rows: new Map(rows.map((row) => [row.file_offset, row])) });
    }
    for (let index = 0; index < chunk.count; index++) {
      const paired = holdings.filter(({ pairs }) => pairs[index] >= 0);
      const holding = paired.find(({ entries, pairs }) => !(entries.marks(pairs[index]) & REJECTED)) ?? paired[0];
      this.checkRecord(chunk, index, holding ?? holdings[0]);
    }
  }

  private checkRecord(chunk: Chunk, index: number, holding: Holding | undefined): void {
    const { observations, ledger } = this;
    const offset = chunk.base + chunk.starts[index];
    const entry = holding?.pairs[index] ?? -1;
    const marks = holding && entry >= 0 ? holding.entries.marks(entry) : 0;
    const row = holding?.rows.get(offset);
    // The check of the ledger has reported each altered row.
    if ((marks & (REJECTED | PRUNED | ALTERED)) === ALTERED) return;
    if (marks & REJECTED) observations.note('rejected', offset);
    else if (marks & PRUNED) observations.note('pruned', offset);
    else if (!holding || !row) observations.note('not loaded', offset);
    else {
      this.records++;
      const ascii = chunk.ascii[index] === 1;
      const { values } = readRecord(chunk, chunk.starts[index], ascii ? undefined : this.codec);
      const hit = toHit(values, ledger.day, offset);
      const unequal = COLUMNS.filter((column) => hit[column] !== row[column]);
      if (unequal.length === 0) return;
      // The same bytes, and a row that is as it was loaded: only the way of reading them can differ.
      const sound = entry >= 0 && isIntact(row, ledger.day, holding.entries.rowChecksum(entry));
      const isRecoded = (column: keyof Hit): boolean => /\P{ASCII}/u.test(`${hit[column]}${row[column]}`);
      if (!sound || unequal.some((column) => column !== 'flags' && !isRecoded(column))) {
        observations.note('fields', offset, unequal);
      } else {
        observations.note(unequal[0] === 'flags' ? 'flags' : 'encoding', offset);
      }
    }
  }
}
