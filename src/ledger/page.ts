import type { Log } from '../model/log.js';
import { entryCount, keyAt, type Segment, segmentOf } from './entries.js';
import { KeyIndex, MOST_PER_KEY } from './key-index.js';

/** Up to this many logs, comparing a file with each is cheaper than an index. */
const FEW_LOGS = 4;
const LAST_RECORD_SALT = 0x5bd1e995;

/** One segment number across all the logs of a day. */
export class Page {
  readonly segments = new Map<Log, Segment>();
  private entries = 0;
  private index: KeyIndex | undefined;
  /** The index knows a log by its place here. */
  private readonly numbers = new Map<Log, number>();
  private readonly logs: Log[] = [];
  private readonly unindexed = new Set<Log>();

  constructor(private readonly number: number) {}

  get bytes(): number {
    return this.entries * 16 + (this.index?.bytes ?? 0);
  }

  set(log: Log, segment: Segment): void {
    const old = this.segments.get(log);
    this.entries += entryCount(segment) - (old ? entryCount(old) : 0);
    this.segments.set(log, segment);
    this.unindexed.add(log);
    if (!old) this.numbers.set(log, this.logs.push(log) - 1);
  }

  /**
   * The logs that a file with these records may be a state of. `server` is the file's.
   *
   * A record that many logs share lists only a few of them. That loses no log with which the file shares anything else.
   * It could lose two kinds of log that share nothing else: one of the file's own server, and one that ends with that
   * record. So those are listed apart, under keys of their own.
   */
  similarLogs(keys: Int32Array, server: string | undefined): Log[] {
    if (this.logs.length <= FEW_LOGS) return this.logs;
    const index = this.updateIndex();
    const salts = [saltOf(server), saltOf(undefined)].flatMap((salt) => [salt, salt ^ LAST_RECORD_SALT]);
    const found = new Set<number>();
    for (const key of keys) {
      if (index.find(key, found) === MOST_PER_KEY) for (const salt of salts) index.find(key ^ salt, found);
    }
    return [...found].map((number) => this.logs[number]);
  }

  private updateIndex(): KeyIndex {
    this.index ??= new KeyIndex();
    for (const log of this.unindexed) {
      const [segment, number] = [this.segments.get(log) as Segment, this.numbers.get(log) as number];
      const [count, salt] = [entryCount(segment), saltOf(log.server)];
      const last = segmentOf(log.last_offset) === this.number ? count - 1 : -1;
      for (let at = 0; at < count; at++) {
        const key = keyAt(segment, at);
        if (!this.index.add(key, number)) this.index.add(key ^ salt ^ (at === last ? LAST_RECORD_SALT : 0), number);
      }
    }
    this.unindexed.clear();
    return this.index;
  }
}

function saltOf(server: string | null | undefined): number {
  let salt = 0x27d4eb2f;
  for (const character of server?.toLowerCase() ?? '') salt = Math.imul(salt ^ character.charCodeAt(0), 0x01000193);
  return salt;
}
