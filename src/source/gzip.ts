// A .gz file holds one log, which is known by the file's own path.
import { createGunzip } from 'node:zlib';
import { type ByteSource, contentEnd } from '../model/byte-source.js';
import { isZlibError, keepInflated, limitPassed, STEP_BYTES } from './inflated.js';
import type { Container, OpenInput } from './input.js';
import { piecesOf, through, withPackedFile } from './packed-file.js';
import { ArchiveError, damaged } from './refusal.js';

export function openGzip({ path, stamp }: Container, signal?: AbortSignal): Promise<OpenInput> {
  return withPackedFile(path, stamp, (file) => keepInflated(gunzipped(file, path, signal), stamp));
}

async function* gunzipped(file: ByteSource, path: string, signal?: AbortSignal): AsyncGenerator<Buffer> {
  const gunzip = createGunzip({ chunkSize: Math.min(STEP_BYTES, 1024 + file.size * 16) });
  let size = 0;
  try {
    for await (const piece of through(piecesOf(file, 0, file.size), gunzip)) {
      signal?.throwIfAborted();
      // The logs of many days in a tar file would pass for one damaged log.
      if (size === 0 && piece.toString('latin1', 257, 262) === 'ustar') {
        throw new ArchiveError({ code: 'archive-unsupported' }, path);
      }
      size += piece.length;
      const text = limitPassed(file.size, size);
      if (text) throw new ArchiveError({ code: 'archive-too-large', text }, path);
      yield piece;
    }
  } catch (error) {
    throw isZlibError(error) ? damaged(path, (error as Error).message) : error;
  }
  // zlib stops without a word at a zero after the end of a stream, though another stream may follow.
  if (file.size === 0) throw damaged(path, 'it is empty');
  if ((await contentEnd(file, gunzip.bytesWritten)) > gunzip.bytesWritten) throw damaged(path, 'bytes follow its end');
}
