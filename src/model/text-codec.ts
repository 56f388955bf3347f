import { isUtf8 } from 'node:buffer';
import { UsageError } from '../core/errors.js';

export interface TextCodec {
  name: string;
  /** Bytes that mean nothing become U+FFFD. A leading byte-order mark is text like any other. */
  decode(bytes: Buffer): string;
  /** Whether `text`, which `decode` made of `bytes`, lost nothing. */
  accepts(bytes: Buffer, text: string): boolean;
}

export const UTF8: TextCodec = { name: 'utf-8', decode: (bytes) => bytes.toString('utf8'), accepts: isUtf8 };

/** The text of the first codec that accepts the bytes. When none does, it is the last one's, and has lost something. */
export function decodeField(bytes: Buffer, codecs: readonly TextCodec[]): { text: string; lossless: boolean } {
  let text = '';
  for (const codec of codecs) {
    text = codec.decode(bytes);
    if (codec.accepts(bytes, text)) return { text, lossless: true };
  }
  return { text, lossless: false };
}

const ASCII = Buffer.from(Array.from({ length: 127 }, (_, index) => index + 1));

const codecs = new Map<string, TextCodec>();

export async function codecFor(name: string): Promise<TextCodec> {
  const codec = codecs.get(name) ?? (await createCodec(name));
  codecs.set(name, codec);
  return codec;
}

async function createCodec(name: string): Promise<TextCodec> {
  if (/^(utf[-_ ]?8|(cp)?65001)$/i.test(name)) return UTF8;
  // Node's own TextDecoder reads windows-1252 as Latin-1 in some versions, which loses the euro sign.
  const { default: iconv } = await import('iconv-lite');
  if (!iconv.encodingExists(name)) {
    throw new UsageError(`--encoding "${name}" is not known. Name a code page, such as windows-1252 or shift_jis.`);
  }
  const decode = (bytes: Buffer): string => iconv.decode(bytes, name, { stripBOM: false });
  if (decode(ASCII) !== ASCII.toString('latin1')) {
    throw new UsageError(`--encoding "${name}" can't be a usage log's: it does not keep ASCII as it is.`);
  }
  return { name: name.toLowerCase(), decode, accepts: (_, text) => !text.includes('\ufffd') };
}
