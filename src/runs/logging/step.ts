import type { Clock } from '../../core/clock.js';
import { redact } from '../../core/secrets.js';
import {
  type Component,
  type EventDetails,
  type EventName,
  type LogEvent,
  type Phase,
  RESULT,
  type Result,
  type Sink,
  type StepInfo,
  type StepName,
} from '../../model/events.js';

function redacted(context: Record<string, string | number>): Record<string, string | number> {
  return Object.fromEntries(
    Object.entries(context).map(([key, value]) => [key, typeof value === 'string' ? redact(value) : value]),
  );
}

/** Returns the name under which to emit an event, or nothing to drop it. */
export type EventFilter = (
  step: Step,
  name: EventName,
  message: string,
  details?: EventDetails,
) => EventName | undefined;

/** A step that has begun. It tells the run's sinks what happens in it. */
export class Step implements StepInfo {
  readonly startTime: number;
  /** Steps that begin inside this one inherit it. */
  filter: EventFilter | undefined;
  private running: Set<Step> | undefined;

  /** `sinks` is shared by all steps of a run, and may grow while it goes on. */
  constructor(
    readonly name: StepName,
    readonly executionPath: string,
    private readonly sinks: Sink[],
    private readonly clock: Clock,
    private readonly parent?: Step,
    readonly pass?: number,
  ) {
    this.startTime = clock.now();
    this.filter = parent?.filter;
  }

  /** `pass` numbers the iterations of a loop, from 1. */
  begin(name: StepName, pass?: number): Step {
    const path = `${this.executionPath}${pass === undefined ? '' : `[${pass}]`}\\${name}`;
    const step = new Step(name, path, this.sinks, this.clock, this, pass);
    this.running ??= new Set();
    this.running.add(step);
    step.start();
    return step;
  }

  /** Only the root step needs this call. `begin` makes it for the others. */
  start(): void {
    this.emit('OnPreExecute', '');
    this.emit('OnExecStatusChanged', 'Executing');
  }

  emit(given: EventName, message: string, details?: EventDetails): void {
    const name = this.filter ? this.filter(this, given, message, details) : given;
    if (name === undefined) return;
    let event: LogEvent | undefined;
    for (const sink of this.sinks) {
      if (sink.wants?.(name, this, details) === false) continue;
      event ??= {
        name,
        step: this,
        time: this.clock.now(),
        message: message && redact(message),
        ...details,
        context: details?.context && redacted(details.context),
      };
      sink.event(event);
    }
  }

  phase(component: Component, phase: Phase, startTime: number, endTime: number): void {
    for (const sink of this.sinks) sink.phase?.(this, component, phase, startTime, endTime);
  }

  rowsSent(from: Component, to: Component, rows: number): void {
    for (const sink of this.sinks) sink.rowsSent?.(this, from, to, rows, this.clock.now());
  }

  /** Steps inside it that still run end first, with the same result. */
  end(result: Result): void {
    for (const step of this.running ?? []) step.end(result);
    this.parent?.running?.delete(this);
    this.emit('OnExecStatusChanged', result === 'failure' || result === 'canceled' ? 'Abend' : 'Completed');
    this.emit('OnPostExecute', '', { dataCode: RESULT[result] });
    for (const sink of this.sinks) sink.stepEnded?.(this, this.clock.now(), result);
  }
}
