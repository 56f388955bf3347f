import pino, { type Level, type Logger } from 'pino';
import { printable } from '../../core/text.js';
import { type EventDetails, type EventName, type Sink, severityOf } from '../../model/events.js';

export interface ConsoleOptions {
  quiet: boolean;
  verbose: boolean;
  /** Short lines for a person, not JSON. */
  terminal: boolean;
  write(text: string): void;
}

function levelOf(name: EventName, details?: EventDetails): Level {
  // The error itself has been shown.
  if (name === 'OnTaskFailed') return 'debug';
  const severity = severityOf(name);
  return severity !== 'info' || name === 'PackageEnd' || details?.notice ? severity : 'debug';
}

/** Lines as the console and the `json` provider write them. */
export function jsonLogger(level: Level, write: (line: string) => void): Logger {
  return pino(
    { level, base: undefined, timestamp: false, formatters: { level: (label) => ({ level: label }) } },
    { write },
  );
}

const LABELS: Partial<Record<Level, string>> = { error: 'error: ', warn: 'warning: ' };

export function consoleSink({ quiet, verbose, terminal, write }: ConsoleOptions): Sink {
  const short = (line: string): void => {
    const { level, event, source, msg } = JSON.parse(line);
    const label = level === 'debug' ? `${source} ${event} ` : (LABELS[level as Level] ?? '');
    write(`${printable(label + msg).trimEnd()}\n`);
  };
  const logger = jsonLogger(quiet ? 'error' : verbose ? 'debug' : 'info', terminal ? short : write);
  return {
    wants: (name, _step, details) => logger.isLevelEnabled(levelOf(name, details)),
    event(event) {
      const { name, step, dataCode, context, message } = event;
      const line = { time: new Date(event.time), event: name, source: step.executionPath, dataCode, ...context };
      logger[levelOf(name, event)](line, '%s', message);
    },
  };
}
