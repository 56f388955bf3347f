import { createHash } from 'node:crypto';

/** A number from 0 up to, but not including, 1. */
export type Random = () => number;

/** The same key gives the same numbers on every machine. The generator is sfc32, which needs only integers. */
export function seededRandom(...key: (string | number)[]): Random {
  const digest = createHash('sha256').update(key.join('/')).digest();
  const state = Int32Array.from([0, 4, 8, 12], (at) => digest.readInt32LE(at));
  return () => {
    const result = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + result;
    return (result >>> 0) / 2 ** 32;
  };
}

/** A whole number from `low` to `high`, both included. */
export function between(random: Random, low: number, high: number): number {
  return low + Math.floor(random() * (high - low + 1));
}

export function pick<T>(random: Random, items: readonly T[]): T {
  return items[Math.floor(random() * items.length)];
}

/** Favours the front of the list: the first tenth gets nearly half of the picks. */
export function pickPopular<T>(random: Random, items: readonly T[]): T {
  const draw = random();
  return items[Math.floor(draw * draw * draw * items.length)];
}

export function randomGuid(random: Random): string {
  return 'xxxxxxxx-xxxx-4xxx-axxx-xxxxxxxxxxxx'.replace(/x/g, () => between(random, 0, 15).toString(16));
}

/** Splits `total` into whole shares that add up exactly. `offset`, from 0 to 1, decides who gets the odd ones. */
export function apportion(total: number, weights: readonly number[], offset: number): number[] {
  const sum = weights.reduce((a, b) => a + b);
  let weighed = 0;
  let given = 0;
  return weights.map((weight) => {
    weighed += weight;
    const share = Math.min(total, Math.floor(total * (weighed / sum) + offset)) - given;
    given += share;
    return share;
  });
}
