import pino, { type Level } from 'pino';
import { printable } from '../core/text.js';
import type { LogEvent, Sink } from './events.js';

export interface ConsoleOptions {
  quiet: boolean;
  verbose: boolean;
  /** Short lines for a person, not JSON. */
  terminal: boolean;
  write(text: string): void;
}

function levelOf({ name, notice }: LogEvent): Level {
  if (name === 'OnError') return 'error';
  if (name === 'OnWarning' || name === 'OnWatcherEventTimedOut') return 'warn';
  return name === 'PackageEnd' || notice ? 'info' : 'debug';
}

const LABELS: Partial<Record<Level, string>> = { error: 'error: ', warn: 'warning: ' };

export function consoleSink({ quiet, verbose, terminal, write }: ConsoleOptions): Sink {
  const short = (line: string): void => {
    const { level, event, source, msg } = JSON.parse(line);
    const label = level === 'debug' ? `${source} ${event} ` : (LABELS[level as Level] ?? '');
    write(`${printable(label + msg).trimEnd()}\n`);
  };
  const logger = pino(
    {
      level: quiet ? 'error' : verbose ? 'debug' : 'info',
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    { write: terminal ? short : write },
  );
  return {
    event(event) {
      const level = levelOf(event);
      if (!logger.isLevelEnabled(level)) return;
      const { name, step, dataCode, context, message } = event;
      logger[level]({ event: name, source: step.executionPath, dataCode, ...context }, '%s', message);
    },
  };
}
