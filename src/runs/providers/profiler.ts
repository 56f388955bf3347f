// The XML that SQL Server Profiler saves a trace as.
import { formatInstant } from '../../core/clock.js';
import type { EventName, LogEntry, LogProvider } from '../../model/log-provider.js';
import { fileProvider } from './file.js';
import { element, legal } from './markup.js';

const COLUMN_IDS = { TextData: 1, HostName: 8, ApplicationName: 10, LoginName: 11, Duration: 13, StartTime: 14 };
/** The first of the events that Profiler keeps for applications. */
const EVENT = { '@id': 82, '@name': 'UserConfigurable:0' };
const ROOT = '<TraceData xmlns="http://tempuri.org/TracePersistence.xsd">';

const BEGINNINGS: Partial<Record<EventName, EventName>> = {
  PackageEnd: 'PackageStart',
  OnPostValidate: 'OnPreValidate',
  OnPostExecute: 'OnPreExecute',
};

function header(): string {
  const ids = Object.values(COLUMN_IDS);
  const version = { '@MajorVersion': 12, '@MinorVersion': 0, '@BuildNumber': 0 };
  return element({
    Header: {
      TraceProvider: { '@name': 'Microsoft SQL Server', ...version },
      ServerInformation: { '@name': '' },
      ProfilerUI: {
        OrderedColumns: { ID: ids },
        TracedEvents: { Event: { '@id': EVENT['@id'], EventColumn: ids.map((id) => ({ '@id': id })) } },
      },
    },
  });
}

export default function profilerProvider({ target }: { target: string }): LogProvider {
  const begun = new Map<string, number[]>();
  /** Microseconds since the event that this one ends. A step's passes end in the order in which they began. */
  const durationOf = ({ event, sourceid, source, starttime }: LogEntry): number => {
    const beginning = BEGINNINGS[event];
    if (!beginning && !Object.values(BEGINNINGS).includes(event)) return 0;
    const key = `${beginning ?? event} ${sourceid} ${source}`;
    const times = begun.get(key) ?? [];
    begun.set(key, times);
    if (beginning) return (starttime.getTime() - (times.shift() ?? starttime.getTime())) * 1000;
    times.push(starttime.getTime());
    return 0;
  };
  return fileProvider(target, {
    name: 'a Profiler trace in UTF-16 XML',
    encoding: 'utf16le',
    head: `\ufeff<?xml version="1.0" encoding="utf-16"?>\n${ROOT}${header()}\n<Events>`,
    tail: '\n</Events>\n</TraceData>\n',
    recognizes: (start) => start.startsWith('\ufeff') && start.includes(ROOT),
    async appendPoint({ findLast }) {
      const events = await findLast('</Event>', '<Events>', '</Header>');
      if (!events) throw new Error('the file has no list of events');
      return { at: events.end, prefix: events.text === '</Header>' ? '\n<Events>' : '' };
    },
    format(entry) {
      const values = {
        TextData: [entry.event, entry.source, entry.message].filter(Boolean).join(': '),
        HostName: entry.computer,
        ApplicationName: 'moss-etl',
        LoginName: entry.operator,
        Duration: String(durationOf(entry)),
        StartTime: formatInstant(entry.starttime),
      };
      const columns = Object.entries(values).map(([name, value]) => ({
        '@id': COLUMN_IDS[name as keyof typeof COLUMN_IDS],
        '@name': name,
        '#text': legal(value),
      }));
      return element({ Event: { ...EVENT, Column: columns } });
    },
  });
}
