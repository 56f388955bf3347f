import * as z from 'zod';
import { parseAge, parsePeriod } from '../core/age.js';
import { parseBlackout } from '../core/blackout.js';
import { wallTime } from '../core/clock.js';
import { readDays } from '../core/day.js';

/** Flags arrive as text, and people quote numbers in files. */
function number(min: number, max: number, whole: boolean): z.ZodType<number> {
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

export const text = z.string({ error: 'must be text in quotes' }).refine((value) => value.trim() !== '', 'is empty');

/** In JSON, `"D:\new"` holds a line feed. */
export const path = text.refine(
  (value) => !/[\0\b\t\n\f\r]/.test(value),
  'holds a control character. In a settings file, write each backslash twice',
);

function readable(parse: (value: string) => unknown, error: string): z.ZodType<string> {
  return z.string({ error }).refine((value) => parse(value) !== undefined, { error });
}

function knownZone(zone: string): unknown {
  try {
    return wallTime(0, zone);
  } catch {
    return undefined;
  }
}

const day = readable((value) => readDays(value.trim())?.[0], 'must be a date, such as 2008-04-29');
/** It becomes a folder of the archive. */
const server = text
  .trim()
  .regex(/^(?!\.+$)[^\p{Cc}<>:"/\\|?*]{1,128}$/u, 'must be a name of up to 128 characters, with none of <>:"/\\|?*');
const handling = choice('redirect', 'fail', 'ignore');

const source = z.preprocess(
  (value) => (typeof value === 'string' ? { path: value } : value),
  z.strictObject({ path, server: server.optional() }, { error: 'must be { "path": ..., "server": ... }' }),
);

/** One schema for flags, the library's options and the settings file. */
export const optionsSchema = z
  .strictObject({
    $schema: z.string(),
    sources: z.array(source, { error: 'must be a list in [ ]' }),
    db: z.string({ error: 'must be text in quotes' }),
    wait: number(0, 86_400, false),
    from: day,
    to: day,
    server,
    concurrency: number(1, 64, true),
    archive: path,
    delete: flag,
    keepDays: number(0, 36_500, true),
    settle: number(0, 86_400, false),
    date: day,
    dateOrder: choice('mdy', 'dmy'),
    encoding: text.trim(),
    onError: handling,
    onTruncation: handling,
    legacyDays: choice('gaps', 'replace', 'load'),
    dryRun: flag,
    timezone: readable(knownZone, 'must be a time zone, such as Europe/Amsterdam or UTC'),
    blackout: readable(parseBlackout, 'must be two different times of day, such as 01:00-03:00'),
    retain: readable(parseAge, 'must be an age, such as 90d, 12w, 6mo or 2y'),
    interval: number(0.01, 86_400, false),
    cron: text,
    alertAfter: readable(parsePeriod, 'must be a length of time, such as 45m, 6h or 2d'),
    name: text.max(260, 'is longer than 260 characters'),
    quiet: flag,
    verbose: flag,
    format: choice('table', 'csv', 'json', 'jsonl', 'parquet'),
    json: flag,
    site: text,
    anonymize: flag,
  })
  .partial();

export type Options = z.output<typeof optionsSchema>;
