import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js';

/** A zip's bytes, from `[name, bytes, options]` for each member. */
export async function zipBytes(members, options = {}) {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, ...options });
  for (const [name, bytes, own] of members) await zip.add(name, new Uint8ArrayReader(new Uint8Array(bytes)), own);
  return Buffer.from(await zip.close());
}

/** A copy with one text changed wherever it stands, for names that a writer would refuse. */
export function renamed(bytes, from, to) {
  return Buffer.from(bytes.toString('latin1').replaceAll(from, to), 'latin1');
}
