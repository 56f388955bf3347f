// What is logged where: levels, providers, and each step's choice among them.
import { EVENT_NAMES, type EventName, STEP_NAMES, STEPS, type StepName } from '../model/events.js';
import type { LogEntry } from '../model/log-provider.js';

/** What the catalog can store beside events: each error's context, the phases of Load, and rows sent. */
export const STATISTICS = ['context', 'phases', 'rows'] as const;
export type Statistic = (typeof STATISTICS)[number];

export interface Level {
  /** `LOGGING_LEVEL`. */
  code: number;
  events: readonly EventName[];
  statistics: readonly Statistic[];
}

const PROBLEMS = ['OnError', 'OnTaskFailed', 'OnWarning', 'OnWatcherEventTimedOut'] as const;
const STEP_EVENTS = ['OnPreValidate', 'OnPostValidate', 'OnPreExecute', 'OnPostExecute'] as const;
const NEWS = ['OnInformation', 'OnQueryCancel', 'OnWatcherEventOccurred'] as const;

export const LEVELS = {
  none: { code: 0, events: [], statistics: [] },
  basic: { code: 1, events: [...PROBLEMS, ...STEP_EVENTS, ...NEWS], statistics: ['context'] },
  performance: { code: 2, events: PROBLEMS, statistics: ['phases'] },
  verbose: { code: 3, events: EVENT_NAMES, statistics: STATISTICS },
  custom: { code: 100, events: [], statistics: [] },
} satisfies Record<string, Level>;
export type LevelName = keyof typeof LEVELS;

/** The fields that can be chosen for an event, and their names in an entry. */
export const FIELDS = {
  Computer: 'computer',
  Operator: 'operator',
  SourceName: 'source',
  SourceID: 'sourceid',
  ExecutionID: 'executionid',
  MessageText: 'message',
  DataBytes: 'databytes',
} as const satisfies Record<string, keyof LogEntry>;
export type Field = keyof typeof FIELDS;
export const FIELD_NAMES = Object.keys(FIELDS) as [Field, ...Field[]];

export const FILE_TYPES = ['json', 'text', 'xml', 'profiler'] as const;
export const BUILT_IN_TYPES = ['console', ...FILE_TYPES, 'sql', 'eventlog'] as const;

export interface ProviderSetup {
  /** Its key in the settings. One from `--log` has none, and serves every step that logs. */
  name?: string;
  type: Exclude<(typeof BUILT_IN_TYPES)[number], 'console'> | 'module';
  /** The file of a user's provider. */
  module?: string;
  target?: string;
  ssis?: boolean;
  source?: string;
  /** Seconds that one call may take. */
  timeout?: number;
}

export interface StepSetup {
  mode?: 'enabled' | 'disabled' | 'useParentSettings';
  providers?: string[];
  events?: EventName[] | Partial<Record<EventName, Field[] | boolean>>;
}

export interface LoggingSetup {
  level: Level;
  providers: ProviderSetup[];
  steps: Partial<Record<StepName, StepSetup>>;
  /** The file that it was read from, where `"logging"` names one. */
  file?: string;
}

/** Where a step's events go. */
export interface Route {
  providers: ProviderSetup[];
  events: Map<EventName, readonly Field[]>;
}

export function routesOf({ level, providers, steps }: LoggingSetup): Record<StepName, Route> {
  const routes = {} as Record<StepName, Route>;
  for (const step of STEP_NAMES) {
    const { parent } = STEPS[step];
    const own = steps[step] ?? {};
    // Listing providers or events for a step enables it.
    const mode = own.mode ?? (own.providers || own.events ? 'enabled' : 'useParentSettings');
    if (mode === 'disabled') routes[step] = { providers: [], events: new Map() };
    else if (mode === 'useParentSettings' && parent) routes[step] = routes[parent];
    else {
      routes[step] = {
        providers: providers.filter(({ name }) => name === undefined || (own.providers?.includes(name) ?? true)),
        events: fieldsByEvent(own.events ?? [...level.events]),
      };
    }
  }
  return routes;
}

function fieldsByEvent(events: NonNullable<StepSetup['events']>): Route['events'] {
  if (Array.isArray(events)) return new Map(events.map((name) => [name, FIELD_NAMES]));
  return new Map(
    EVENT_NAMES.flatMap((name) => {
      const fields = events[name];
      return fields ? [[name, fields === true ? FIELD_NAMES : fields]] : [];
    }),
  );
}
