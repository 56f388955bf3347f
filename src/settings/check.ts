import type * as z from 'zod';
import { UsageError } from '../core/errors.js';

/** `keepDays` as `--keep-days`. */
export function flagName(key: string): string {
  return `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** The value as the schema reads it. `nameOf` tells how the user wrote a key. No value is echoed: it may be a password. */
export function check<T>(schema: z.ZodType<T>, value: unknown, nameOf: (key: string) => string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const keyOf = (path: PropertyKey[]): string =>
    path.map((part, at) => (typeof part === 'number' ? `[${part}]` : `${at > 0 ? '.' : ''}${String(part)}`)).join('');
  if (issue.code !== 'unrecognized_keys') throw new UsageError(`${nameOf(keyOf(issue.path))} ${issue.message}.`);

  const [key] = issue.keys;
  const bare = (name: string): string => name.replace(/[-_ ]/g, '').toLowerCase().replace(/s$/, '');
  const known = issue.path.length === 0 && 'shape' in schema ? Object.keys(schema.shape as object) : ['path', 'server'];
  const meant = known.find((name) => bare(name) === bare(key));
  throw new UsageError(`${nameOf(keyOf([...issue.path, key]))} is not a setting.${meant ? ` Write "${meant}".` : ''}`);
}
