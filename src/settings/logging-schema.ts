import * as z from 'zod';
import { EVENT_NAMES, STEP_NAMES } from '../model/events.js';
import { FIELD_NAMES, LEVELS, type LevelName, STATISTICS } from './logging-setup.js';
import { choice, flag, number, path, section, target, text } from './values.js';

function list<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.array(item, { error: 'must be a list in [ ]' });
}

function each<Key extends string, T extends z.ZodType>(keys: readonly Key[], value: T): Record<Key, T> {
  return Object.fromEntries(keys.map((key) => [key, value])) as Record<Key, T>;
}

const LEVEL_NAMES = Object.keys(LEVELS) as [LevelName, ...LevelName[]];

/** By name, or by SSIS's number. */
export const levelSchema: z.ZodType<LevelName> = z.preprocess(
  (value) => LEVEL_NAMES.find((name) => String(LEVELS[name].code) === String(value).trim()) ?? value,
  choice(...LEVEL_NAMES),
);

export const logSchema: z.ZodType<string[]> = z.preprocess(
  (value) => (typeof value === 'string' ? [value] : value),
  list(target),
);

const events = list(choice(...EVENT_NAMES));
const fields = z.union([list(choice(...FIELD_NAMES)), flag], { error: 'must be a list of fields in [ ], or true' });

const provider = section({
  type: target,
  target,
  ssis: flag,
  source: path,
  timeout: number(0.01, 3600, false),
});

const step = section({
  mode: choice('enabled', 'disabled', 'useParentSettings'),
  providers: list(text),
  events: z.union([events, section(each(EVENT_NAMES, fields))], {
    error: 'must be a list of events in [ ], or each event with its fields in { }',
  }),
});

export const loggingSchema = section({
  level: levelSchema,
  events,
  statistics: list(choice(...STATISTICS)),
  providers: z.record(z.string(), provider, { error: 'must be an object in { }, with a name for each provider' }),
  steps: section(each(STEP_NAMES, step)),
});

export type LoggingOptions = z.output<typeof loggingSchema>;
export type ProviderOptions = z.output<typeof provider>;
