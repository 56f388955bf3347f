// Cookies hold live logins, so they are starred out of the bytes that the error queue keeps. No length changes.
import { type FieldList, SECRET } from './field-list.js';

const stars = (text: string): string => '*'.repeat(text.length);

/** For a whole line. */
export function hideSecrets(line: Buffer, { kinds }: FieldList): Buffer {
  const values = line.toString('latin1').split(' ');
  return Buffer.from(
    values.map((value, field) => (kinds[field] === SECRET ? stars(value) : value)).join(' '),
    'latin1',
  );
}

/**
 * In damage a cookie can be anywhere, and can have lost its name. Where cookies are logged, a line keeps only its numbers
 * and the plain values before them. Elsewhere one can still come from another file, so all that follows an `=` goes.
 */
export function hideSecretsInDamage(bytes: Buffer, { kinds }: FieldList): Buffer {
  const firstSecret = kinds.indexOf(SECRET);
  const text = bytes.toString('latin1').replace(/[^\0\r\n]+/g, (piece) => {
    if (firstSecret < 0) return piece.replace(/(?<==)[^ ]+/g, stars);
    const plainUpTo = /^#[A-Z][a-z]+: /.test(piece) ? Infinity : /^[\d:-]{8,10} /.test(piece) ? firstSecret : 0;
    const isSafe = (value: string, field: number): boolean =>
      field < plainUpTo ? !/[=;]|[^ -\xff]/.test(value) : /^[\d.:-]{0,15}$/.test(value);
    return piece
      .split(' ')
      .map((value, field) => (isSafe(value, field) ? value : stars(value)))
      .join(' ');
  });
  return Buffer.from(text, 'latin1');
}

export function isHidden(value: string): boolean {
  return /(^|=)\*+$/.test(value);
}
