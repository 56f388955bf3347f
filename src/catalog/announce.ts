import type { Host } from '../core/host.js';
import { consoleSink } from '../logging/console.js';
import type { EventName } from '../logging/events.js';
import { Step } from '../logging/step.js';
import type { Settings } from '../settings/settings.js';

/** Sends one event that belongs to no run, to the console and the providers that need no database. Never throws. */
export async function announce(settings: Settings, host: Host, name: EventName, message: string): Promise<void> {
  const sinks = [consoleSink({ ...settings, ...host.stderr })];
  new Step('Package', '\\Package', sinks, host.clock).emit(name, message, { notice: true });
}
