import type { EventName, LogEvent, Sink, StepInfo, StepName } from '../../model/events.js';
import type { LogEntry } from '../../model/log-provider.js';
import {
  FIELD_NAMES,
  FIELDS,
  type LoggingSetup,
  type ProviderSetup,
  type Route,
  routesOf,
} from '../../settings/logging-setup.js';
import { type Identity, stepGuid } from './identity.js';

function isAlwaysSent(name: EventName): boolean {
  return name === 'PackageStart' || name === 'PackageEnd';
}

/** Turns events into entries, for the providers that their step has chosen. */
export class Router implements Sink {
  private readonly routes: Record<StepName, Route>;

  constructor(
    private readonly setup: LoggingSetup,
    private readonly identity: Identity,
    private readonly send: (provider: ProviderSetup, entry: LogEntry) => void,
  ) {
    this.routes = routesOf(setup);
  }

  wants(name: EventName, step: StepInfo): boolean {
    return isAlwaysSent(name) || this.routes[step.name].events.has(name);
  }

  event({ name, step, time, dataCode, message }: LogEvent): void {
    const { identity } = this;
    const route = this.routes[step.name];
    const instant = new Date(time);
    const entry: LogEntry = {
      event: name,
      computer: identity.computer,
      operator: identity.operator,
      source: step.name === 'Package' ? identity.name : step.name,
      sourceid: stepGuid(identity.packageGuid, step.name),
      executionid: identity.executionGuid,
      starttime: instant,
      endtime: instant,
      datacode: dataCode ?? 0,
      databytes: '0x',
      message,
    };
    const chosen = route.events.get(name) ?? FIELD_NAMES;
    for (const field of FIELD_NAMES) if (!chosen.includes(field)) entry[FIELDS[field]] = '';
    for (const provider of isAlwaysSent(name) ? this.setup.providers : route.providers) this.send(provider, entry);
  }
}
