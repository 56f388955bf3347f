import { entryCount, keyAt, type Segment } from './entries.js';
import type { Log } from './log.js';

/** Up to this many logs, comparing a file with each is cheaper than an index. */
const FEW_LOGS = 4;

/** One segment number across all the logs of a day. */
export class Page {
  readonly segments = new Map<Log, Segment>();
  private entries = 0;
  private index: KeyIndex | undefined;
  private readonly unindexed = new Set<Log>();

  get bytes(): number {
    return this.entries * 16 + (this.index?.bytes ?? 0);
  }

  set(log: Log, segment: Segment): void {
    const old = this.segments.get(log);
    this.entries += entryCount(segment) - (old ? entryCount(old) : 0);
    this.segments.set(log, segment);
    this.unindexed.add(log);
  }

  /** Adds to `found` each log that may have one of these keys, so that a file meets only the logs that resemble it. */
  findLogs(keys: Int32Array, found: Set<Log>): void {
    if (this.segments.size <= FEW_LOGS) {
      for (const log of this.segments.keys()) found.add(log);
      return;
    }
    let adding: Iterable<Log> = this.unindexed;
    const waiting = [...this.unindexed].reduce((sum, log) => sum + entryCount(this.segments.get(log) as Segment), 0);
    if (!this.index?.hasRoom(waiting)) {
      this.index = new KeyIndex(this.entries);
      adding = this.segments.keys();
    }
    for (const log of adding) this.index.add(log, this.segments.get(log) as Segment);
    this.unindexed.clear();
    this.index.find(keys, found);
  }
}

/** A hash table with open addressing, from an entry's key to the logs that have it. A `Map` takes five times the room. */
class KeyIndex {
  private readonly logs: Log[] = [];
  /** Pairs of a key and its log's place in `logs`, counted from 1. */
  private readonly slots: Int32Array;
  private readonly shift: number;
  private room: number;

  constructor(entries: number) {
    const bits = Math.ceil(Math.log2(Math.max(entries, 1024) * 2));
    this.slots = new Int32Array(2 ** (bits + 1));
    this.shift = 32 - bits;
    this.room = 2 ** bits * 0.6;
  }

  get bytes(): number {
    return this.slots.byteLength;
  }

  hasRoom(entries: number): boolean {
    return entries <= this.room;
  }

  add(log: Log, segment: Segment): void {
    const { slots } = this;
    const place = this.logs.push(log);
    const count = entryCount(segment);
    for (let index = 0; index < count; index++) {
      const key = keyAt(segment, index);
      let at = this.home(key);
      while (slots[at + 1] !== 0) at = (at + 2) & (slots.length - 1);
      slots[at] = key;
      slots[at + 1] = place;
    }
    this.room -= count;
  }

  find(keys: Int32Array, found: Set<Log>): void {
    const { slots } = this;
    for (const key of keys) {
      for (let at = this.home(key); slots[at + 1] !== 0; at = (at + 2) & (slots.length - 1)) {
        if (slots[at] === key) found.add(this.logs[slots[at + 1] - 1]);
      }
    }
  }

  private home(key: number): number {
    return (Math.imul(key, 0x85ebca6b) >>> this.shift) * 2;
  }
}
