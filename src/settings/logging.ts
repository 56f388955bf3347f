import { dirname, resolve } from 'node:path';
import { refuseLogin, UsageError } from '../core/errors.js';
import { isSamePath } from '../core/files.js';
import { type DatabaseTarget, parseTarget } from '../store/target.js';
import { check } from './check.js';
import { readJsonFile } from './json-file.js';
import { type LoggingOptions, loggingSchema, type ProviderOptions } from './logging-schema.js';
import { BUILT_IN_TYPES, FILE_TYPES, LEVELS, type LoggingSetup, type ProviderSetup } from './logging-setup.js';
import type { Options } from './schema.js';

const CHOICES = 'console, json=FILE, text=FILE, xml=FILE, profiler=FILE, sql[=DB], eventlog[=SOCKET] or ./module.mjs';

/** What `--db` would take to mean this database from any folder. It may hold a password. */
export function addressOf(target: DatabaseTarget): string {
  return target.dialect === 'duckdb' ? target.path : target.connection;
}

interface ResolvedLogging {
  setup: LoggingSetup;
  /** The same, as a settings file would hold it. */
  written: Pick<Options, 'log' | 'loggingLevel' | 'logging'>;
}

/** `given` are the flags, `file` the settings file's options, and `folder` the folder of that file. */
export async function resolveLogging(
  given: Options,
  file: Options,
  folder: string,
  db: DatabaseTarget,
): Promise<ResolvedLogging> {
  const [logging, loggingFile] = await readLogging(given.logging ?? file.logging ?? {}, given.logging ? '.' : folder);
  const home = loggingFile ? dirname(loggingFile) : given.logging ? '.' : folder;
  const listed = (given.log ?? file.log ?? []).flatMap((text) => {
    const [, type, target] = /^([^=]*)(?:=(.*))?$/s.exec(text) as RegExpExecArray;
    return resolveProvider({ type, target }, given.log ? '.' : folder, db, given.log ? '--log' : '"log"') ?? [];
  });
  const declared = Object.entries(logging.providers ?? {}).flatMap(([name, options]) => {
    const provider = resolveProvider(options, home, db, `The log provider "${name}"`);
    return provider ? { ...provider, name } : [];
  });
  const providers = withoutRepeats([...declared, ...listed]);
  checkSteps(logging);

  const { events, statistics } = logging;
  const lists = events !== undefined || statistics !== undefined;
  const name = given.loggingLevel ?? file.loggingLevel ?? logging.level ?? (lists ? 'custom' : 'basic');
  if (name === 'custom' && !lists) {
    throw new UsageError('The logging level custom needs "events" or "statistics" under "logging" in the settings.');
  }
  const level =
    name === 'custom' ? { ...LEVELS.custom, events: events ?? [], statistics: statistics ?? [] } : LEVELS[name];

  const consoles = Object.keys(logging.providers ?? {}).filter((key) => !declared.some(({ name }) => name === key));
  const written = {
    log: providers.filter(({ name }) => name === undefined).map(spelled),
    loggingLevel: undefined,
    logging: {
      ...logging,
      level: name,
      providers: Object.fromEntries([
        ...consoles.map((key) => [key, { type: 'console' }]),
        ...declared.map(({ name, module, ...options }) => [name, { ...options, type: module ?? options.type }]),
      ]),
    },
  };
  return { setup: { level, providers, steps: logging.steps ?? {}, file: loggingFile }, written };
}

/** A provider as `--log` takes it. */
export function spelled({ type, module, target }: ProviderSetup): string {
  return `${module ?? type}${target === undefined ? '' : `=${target}`}`;
}

/** A string names a file that holds the options, by themselves or under `"logging"`. Its path is returned with them. */
async function readLogging(logging: string | LoggingOptions, folder: string): Promise<[LoggingOptions, string?]> {
  if (typeof logging !== 'string') return [logging];
  refuseLogin(logging, '"logging"');
  const path = resolve(folder, logging);
  const content = await readJsonFile(path);
  const nameOf = (key: string): string => `In ${path}, "${key || 'logging'}"`;
  return [check(loggingSchema, content.logging ?? content, nameOf), path];
}

/** Returns nothing for the console, which is always on. No message repeats what was given, which may hold a password. */
function resolveProvider(
  { type: written = '', target, ...rest }: ProviderOptions,
  folder: string,
  db: DatabaseTarget,
  who: string,
): ProviderSetup | undefined {
  const given = written.trim();
  const isModule = /\.[cm]?js$/i.test(given);
  const type = isModule ? 'module' : BUILT_IN_TYPES.find((known) => known === given.toLowerCase());
  if (type === undefined) throw new UsageError(`${who} has no known type. Choose ${CHOICES}.`);
  if (rest.ssis !== undefined && type !== 'text') throw new UsageError(`${who} has "ssis", which is only for text.`);
  if (rest.source !== undefined && type !== 'eventlog') {
    throw new UsageError(`${who} has "source", which is only for eventlog.`);
  }
  refuseLogin(given, who);
  if (type === 'module') return { type, module: resolve(folder, given), target, ...rest };
  if (type === 'console') {
    if (target !== undefined) throw new UsageError(`${who}: the console takes no target. For a file, use json=FILE.`);
    return undefined;
  }
  if (target?.trim() === '') throw new UsageError(`${who}: the target of ${type} is empty.`);
  if (type === 'sql') {
    const other = target === undefined ? undefined : addressOf(parseTarget(target, folder));
    return { type, target: other === addressOf(db) ? undefined : other, ...rest };
  }
  if (target) refuseLogin(target, `${who}: the target of ${type}`);
  const path = target && resolve(folder, target);
  if (path === undefined && FILE_TYPES.some((known) => known === type)) {
    throw new UsageError(`${who}: ${type} needs a file, as in ${type}=FILE.`);
  }
  if (path && isSamePath(path, addressOf(db)))
    throw new UsageError(`${who}: ${path} is the database. Name another file.`);
  return { type, target: path, ...rest };
}

/** A `--log` that repeats a provider adds nothing. Two different providers can't share a file. */
function withoutRepeats(providers: ProviderSetup[]): ProviderSetup[] {
  return providers.filter((provider, at) => {
    const earlier = providers.slice(0, at);
    if (provider.name === undefined && earlier.some((other) => spelled(other) === spelled(provider))) return false;
    const isFile = ({ type }: ProviderSetup): boolean => FILE_TYPES.some((known) => known === type);
    if (
      isFile(provider) &&
      earlier.some((other) => isFile(other) && isSamePath(other.target ?? '', provider.target ?? ''))
    ) {
      throw new UsageError(`Two log providers write to ${provider.target}. Give each its own file.`);
    }
    return true;
  });
}

function checkSteps({ steps = {}, providers = {} }: LoggingOptions): void {
  const names = Object.keys(providers);
  for (const [step, setup] of Object.entries(steps)) {
    const unknown = setup?.providers?.find((name) => !names.includes(name));
    if (unknown === undefined) continue;
    const declared = names.length > 0 ? `has only ${names.join(', ')}` : 'is empty';
    throw new UsageError(`The step ${step} names the log provider "${unknown}", but "logging.providers" ${declared}.`);
  }
}
