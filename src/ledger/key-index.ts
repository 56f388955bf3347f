/**
 * Thousands of logs can open with the same health probes. A record that this many logs have says nothing more about
 * which of them a file is, and to list them all would make each lookup as slow as there are logs.
 */
export const MOST_PER_KEY = 8;

const MOST_FULL = 0.6;

/** From a 32-bit key to up to `MOST_PER_KEY` numbers. It is a hash table, since a `Map` takes five times the room. */
export class KeyIndex {
  /** Pairs of a key and its number plus one. A zero in the second place marks a free slot. */
  private slots = new Int32Array(2 * 2048);
  private shift = 32 - 11;
  private size = 0;

  get bytes(): number {
    return this.slots.byteLength;
  }

  /** False when the key has no room for the number. */
  add(key: number, number: number): boolean {
    if (this.size > (this.slots.length / 2) * MOST_FULL) this.grow();
    const { slots } = this;
    let at = this.home(key);
    for (let held = 0; slots[at + 1] !== 0; at = (at + 2) & (slots.length - 1)) {
      if (slots[at] !== (key | 0)) continue;
      if (slots[at + 1] === number + 1) return true;
      if (++held === MOST_PER_KEY) return false;
    }
    slots[at] = key;
    slots[at + 1] = number + 1;
    this.size++;
    return true;
  }

  /** Adds the key's numbers to `found`, and gives how many there are. */
  find(key: number, found: Set<number>): number {
    const { slots } = this;
    let count = 0;
    for (let at = this.home(key); slots[at + 1] !== 0; at = (at + 2) & (slots.length - 1)) {
      if (slots[at] !== (key | 0)) continue;
      found.add(slots[at + 1] - 1);
      count++;
    }
    return count;
  }

  private home(key: number): number {
    return (Math.imul(key, 0x85ebca6b) >>> this.shift) * 2;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Int32Array(old.length * 2);
    this.shift--;
    this.size = 0;
    for (let at = 0; at < old.length; at += 2) if (old[at + 1] !== 0) this.add(old[at], old[at + 1] - 1);
  }
}
