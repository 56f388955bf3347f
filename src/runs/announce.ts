import type { Host } from '../core/host.js';
import type { EventName } from '../model/events.js';
import { routesOf } from '../settings/logging-setup.js';
import type { Settings } from '../settings/settings.js';
import { consoleSink } from './logging/console.js';
import { identityOf, NO_GUID } from './logging/identity.js';
import { Step } from './logging/step.js';
import { logWarning, type RepeatSuppressor } from './repeats.js';

/** Sends one event that belongs to no run, to the console and the providers that need no database. Never throws. */
export async function announce(
  settings: Settings,
  host: Host & { suppressor?: RepeatSuppressor },
  name: EventName,
  message: string,
): Promise<void> {
  const toConsole = new Step('Package', '\\Package', [consoleSink({ ...settings, ...host.stderr })], host.clock);
  toConsole.emit(name, message, { notice: true });
  const route = routesOf(settings.logging).Package;
  const setups = route.providers.filter(({ type }) => type !== 'sql');
  if (settings.dryRun || setups.length === 0 || !route.events.has(name)) return;

  const report = (problem: string): void => {
    if (host.suppressor?.note(logWarning(problem)) !== false) toConsole.emit('OnError', problem);
  };
  const { Providers } = await import('./providers/providers.js');
  const providers = new Providers(setups, settings, host, identityOf(settings.name, NO_GUID), report);
  for (const { ok, message: problem } of await providers.validate()) if (!ok) report(problem);
  for (const problem of await providers.open()) report(problem);
  new Step('Package', '\\Package', [providers.sink], host.clock).emit(name, message);
  await providers.close();
}
