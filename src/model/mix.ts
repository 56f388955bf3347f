/**
 * One round of 32-bit MurmurHash3. It is one-to-one in each argument, so a change to one word always shows.
 * The ledger's checksums are made of it, so it must never change.
 */
export function mix(sum: number, word: number): number {
  const scrambled = Math.imul(word, 0xcc9e2d51);
  const next = sum ^ Math.imul((scrambled << 15) | (scrambled >>> 17), 0x1b873593);
  return (Math.imul((next << 13) | (next >>> 19), 5) + 0xe6546b64) | 0;
}
