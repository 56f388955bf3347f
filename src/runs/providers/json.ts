import { severityOf } from '../../model/events.js';
import type { LogProvider } from '../../model/log-provider.js';
import { jsonLogger } from '../logging/console.js';
import { fileProvider } from './file.js';

const START = '{"level":';

function isJson(bytes: Buffer): boolean {
  try {
    JSON.parse(bytes.toString());
    return true;
  } catch {
    return false;
  }
}

export default function jsonProvider({ target }: { target: string }): LogProvider {
  let line = '';
  const logger = jsonLogger('info', (text) => {
    line = text;
  });
  return fileProvider(target, {
    name: "pino's JSON lines",
    encoding: 'utf8',
    head: '',
    tail: '',
    recognizes: (start) => start.startsWith(START) || START.startsWith(start),
    async appendPoint({ size, read, findLast }) {
      const end = (await findLast('\n'))?.end ?? 0;
      return end < size && isJson(await read(end, size)) ? { at: size, prefix: '\n' } : { at: end, prefix: '' };
    },
    format({ message, ...fields }) {
      logger[severityOf(fields.event)]({ time: fields.starttime, ...fields }, '%s', message);
      return line;
    },
  });
}
