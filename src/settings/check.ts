import type * as z from 'zod';
import { UsageError } from '../core/errors.js';
import { CHOICES } from './values.js';

/** `keepDays` as `--keep-days`. */
export function flagName(key: string): string {
  return `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** Of a union's failures, the one in the branch that has the value's type. */
function innermost(issue: z.core.$ZodIssue): z.core.$ZodIssue {
  const branches = issue.code === 'invalid_union' ? issue.errors : [];
  const inner = branches.map(([first]) => first).find(({ code, path }) => code !== 'invalid_type' || path.length > 0);
  return inner ? innermost({ ...inner, path: [...issue.path, ...inner.path] }) : issue;
}

/** Parses a value, or throws. `nameOf` returns a key as the user wrote it. No message repeats a value, which may be a password. */
export function check<T>(schema: z.ZodType<T>, value: unknown, nameOf: (key: string) => string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const issue = innermost(result.error.issues[0]);
  const keyOf = (path: PropertyKey[]): string =>
    path.map((part, at) => (typeof part === 'number' ? `[${part}]` : `${at > 0 ? '.' : ''}${String(part)}`)).join('');
  if (issue.code !== 'unrecognized_keys') throw new UsageError(`${nameOf(keyOf(issue.path))} ${issue.message}.`);

  const [key] = issue.keys;
  const bare = (name: string): string => name.replace(/[-_ ]/g, '').toLowerCase().replace(/s$/, '');
  const nested = issue.path[0] === 'sources' ? ['path', 'server'] : [];
  const known = issue.path.length === 0 && 'shape' in schema ? Object.keys(schema.shape as object) : nested;
  const meant = known.find((name) => bare(name) === bare(key));
  const hint = meant ? ` Write "${meant}".` : issue.message.startsWith(CHOICES) ? ` ${issue.message}` : '';
  throw new UsageError(`${nameOf(keyOf([...issue.path, key]))} is not a setting.${hint}`);
}
