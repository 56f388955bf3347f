import * as z from 'zod';
import { LOOKS_LIKE_LOGIN } from '../core/errors.js';
import { looksLikeLogin } from '../core/secrets.js';

/** Flags arrive as text, and people quote numbers in files. */
export function number(min: number, max: number, whole: boolean): z.ZodType<number> {
  const error = `must be a ${whole ? 'whole ' : ''}number from ${min} to ${max}`;
  const plain = z.number({ error }).min(min, { error }).max(max, { error });
  return z.preprocess(
    (value) => (typeof value === 'string' && /^\s*\d+(\.\d{1,2})?\s*$/.test(value) ? Number(value) : value),
    whole ? plain.int({ error }) : plain,
  );
}

export function choice<const T extends readonly [string, ...string[]]>(...words: T): z.ZodType<T[number]> {
  const fold = (value: unknown): unknown =>
    words.find((word) => typeof value === 'string' && word.toLowerCase() === value.trim().toLowerCase()) ?? value;
  return z.preprocess(fold, z.enum(words, { error: `must be one of: ${words.join(', ')}` }));
}

export const flag: z.ZodType<boolean> = z.preprocess(
  (value) => (typeof value === 'string' && /^(true|false)$/i.test(value) ? value.toLowerCase() === 'true' : value),
  z.boolean({ error: 'must be true or false' }),
);

const anyText = z.string({ error: 'must be text in quotes' }).refine((value) => value.trim() !== '', 'is empty');

/** Settings are stored in the catalog and printed, so none but a database's may hold a password. */
export const text = anyText.refine((value) => !looksLikeLogin(value), LOOKS_LIKE_LOGIN);

/** A log provider's target: a path, or a database. In JSON, `"D:\new"` holds a line feed, which nobody means. */
export const target = anyText.refine(
  (value) => !/[\0\b\t\n\f\r]/.test(value),
  'holds a control character. In a settings file, write each backslash twice',
);

export const path = target.refine((value) => !looksLikeLogin(value), LOOKS_LIKE_LOGIN);

export const CHOICES = 'Choose from';

/** An object with these optional keys, in any letter case. */
export function section<Shape extends Record<string, z.ZodType>>(
  shape: Shape,
): z.ZodType<{ [Key in keyof Shape]?: z.output<Shape[Key]> }> {
  const keys = Object.keys(shape);
  const fold = (value: unknown): unknown => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    // A second spelling of a key stays as it is, and is refused.
    const folded: Record<string, unknown> = {};
    for (const [given, item] of Object.entries(value)) {
      const key = keys.find((known) => known.toLowerCase() === given.toLowerCase()) ?? given;
      folded[key in value || key in folded ? given : key] = item;
    }
    return folded;
  };
  const error = ({ code }: { code?: string }): string =>
    code === 'unrecognized_keys' ? `${CHOICES} ${keys.join(', ')}.` : 'must be an object in { }';
  return z.preprocess(fold, z.strictObject(shape, { error }).partial()) as never;
}
