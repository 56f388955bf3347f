// The duplicate rules across days and offsets. They catch a copy that the rules of its own day would take for a new log.
import type { Day } from '../core/day.js';
import { counted } from '../core/text.js';
import type { Log } from '../model/log.js';
import type { Reason } from '../model/reasons.js';
import { folderOf, placeOf } from '../source/place.js';
import { compareWith, type Evidence, type Match } from './compare.js';
import { SEGMENT_BYTES } from './entries.js';
import type { EntryCache } from './entry-cache.js';
import type { Ledger } from './ledger.js';
import { LogIndex } from './log-index.js';
import type { RecordStream } from './record-stream.js';
import { countOwnRecords, type Resemblance, repeatsRecords, resemblance } from './resemblance.js';
import { kinshipOf, type Origin } from './verdict.js';

/** Days that hold only the same probes all resemble the same few logs, so those logs' entries are kept. */
const MOST_CACHED_LOGS = 8;

export interface CopyQuestion {
  stream: RecordStream;
  day: Day;
  /** The file lies in `<GUID>/<day>`. */
  inDayFolder: boolean;
  /** How many records it shares with the best log of its own day. Another log must explain it better than that. */
  ownRecords: number;
  /** The logs of its own day that it is a state of. */
  ownLogs: Log[];
  origin: Origin;
}

export interface CopyAnswer {
  /** Why the file must be set aside. */
  objection?: Reason;
  /** Why it is loaded but kept. */
  doubt?: Reason;
}

/**
 * Whether the records that a file shares with a log make it a copy. The `strict` test is for a file in a `<GUID>/<day>`
 * folder, and for any match that is not exact.
 */
export function provesCopy({ strong, userCount }: Evidence, strict: boolean): boolean {
  return strict ? strong && userCount >= 2 : strong || userCount >= 1;
}

/** A match that proves no copy, and is no chance either. */
function mayBeCopied({ log, evidence }: Match): boolean {
  // Had this file come first, a loose one would have been set aside as its copy.
  const isLoose = !placeOf([folderOf(log.path)], {}).inDayFolder;
  return evidence.hasPeople || (isLoose && provesCopy(evidence, false));
}

export class CopyFinder {
  readonly index: LogIndex;
  private readonly caches = new Map<Log, { cache: EntryCache; records: number }>();

  constructor(private readonly ledger: Ledger) {
    this.index = new LogIndex(ledger);
  }

  async check({ stream, day, inDayFolder, ownRecords, ownLogs, origin }: CopyQuestion): Promise<CopyAnswer> {
    const { aligned, similar, overlapping } = await this.index.candidatesFor(stream, day);
    const matches: Match[] = [];
    for (const log of aligned.filter((other) => other.day !== day)) {
      const [match] = await compareWith(stream, this.entriesOf(log), [log]);
      if (!match.clash && match.equal > ownRecords) matches.push(match);
      // It may be an altered copy. And only a large file's start was looked up, so its bytes may shift further on.
      else if (match.clash && !similar.includes(log)) similar.push(log);
    }
    matches.sort((a, b) => b.equal - a.equal);
    const original = matches.find(({ evidence }) => provesCopy(evidence, inDayFolder));
    if (original) {
      const text = stream.records > original.equal ? counted(stream.records - original.equal, 'record') : undefined;
      return { objection: { code: 'copy-of-other-day', other: original.log, text } };
    }

    let doubted = matches.find((match) => mayBeCopied(match))?.log;
    for (const log of similar) {
      const found = await resemblance(stream, log, this.entriesOf(log));
      // The rules of the file's own day have judged its altered copies.
      if (!found || found.shared <= ownRecords || (found.kind === 'altered' && log.day === day)) continue;
      if (provesCopy(found.evidence, true)) return { objection: await this.copyOf(stream, log, found.kind) };
      if (found.evidence.hasPeople) doubted ??= log;
    }
    for (const log of overlapping) {
      if (ownLogs.some((own) => own === log || (own.file_id !== 0 && own.file_id === log.file_id))) continue;
      if (await repeatsRecords(stream, log, this.entriesOf(log), kinshipOf(log, origin)))
        return { objection: await this.repetitionOf(stream, log) };
    }
    return doubted ? { doubt: { code: 'copied-to-other-day', other: doubted } } : {};
  }

  /** Dated records at other offsets are those of a joined or cut file, which may have more. */
  private async copyOf(stream: RecordStream, other: Log, kind: Resemblance['kind']): Promise<Reason> {
    const mayHaveMore = kind === 'shifted' && stream.layout.format.hasDatedRecords;
    const repetition = mayHaveMore ? await this.repetitionOf(stream, other) : undefined;
    return repetition?.code === 'repeats-some-hits' ? repetition : { code: `${kind}-copy`, other };
  }

  /** A file with requests of its own is no mere copy: to give it up loses them. */
  private async repetitionOf(stream: RecordStream, other: Log): Promise<Reason> {
    await stream.readToEnd();
    const own = await countOwnRecords(stream, this.index.logsOnDaysOf(stream), (log) => this.entriesOf(log));
    return own > 0
      ? { code: 'repeats-some-hits', other, text: counted(own, 'request') }
      : { code: 'repeats-hits', other };
  }

  private entriesOf(log: Log): EntryCache {
    const kept = this.caches.get(log);
    const cache = kept?.records === log.record_count ? kept.cache : this.ledger.entriesOf(log);
    this.caches.delete(log);
    if (this.caches.size >= MOST_CACHED_LOGS) this.caches.delete(this.caches.keys().next().value as Log);
    if (log.last_offset < 16 * SEGMENT_BYTES) this.caches.set(log, { cache, records: log.record_count });
    return cache;
  }
}
