// The Windows event log, or syslog. Node has no interface to either, so PowerShell or `logger` is run, and the entries are
// passed as data on its standard input.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { errorCode } from '../../core/errors.js';
import { printable } from '../../core/text.js';
import { EVENTS, severityOf } from '../../model/events.js';
import type { LogEntry, LogProvider } from '../../model/log-provider.js';
import { columnText, shortened } from './columns.js';

export interface EventLogOptions {
  target: string | undefined;
  source?: string;
  /** Seconds after which the program is ended. */
  timeout?: number;
}

export interface Command {
  file: string;
  args: string[];
  input: string;
}

const DEFAULT_SOURCE = 'SQLISPackage';
/** Facility `user`. */
const PRIORITIES = { error: 11, warn: 12, info: 14 };
const ENTRY_TYPES = { error: 'Error', warn: 'Warning', info: 'Information' };

/** With no entries, it only connects. */
function syslogCommand({ target, source = DEFAULT_SOURCE }: EventLogOptions, entries: LogEntry[]): Command {
  const lines = entries.map((entry) => {
    const fields = (['source', 'executionid', 'operator', 'datacode'] as const)
      .filter((column) => entry[column] !== '')
      .map((column) => `${column}=${JSON.stringify(entry[column])}`);
    const text = `${entry.event} id=${EVENTS[entry.event].windowsId} ${fields.join(' ')} ${entry.message}`;
    return `<${PRIORITIES[severityOf(entry.event)]}>${shortened(printable(text).trimEnd(), 2500)}\n`;
  });
  const args = ['--prio-prefix', '--socket-errors=on', '--size=8000', `--tag=${source.replace(/[\s:[\]]/g, '_')}`];
  return { file: 'logger', args: target ? [...args, `--socket=${target}`] : args, input: lines.join('') };
}

/**
 * Only an administrator may register a source. So unless one is named, this takes one that is registered already: SSIS's,
 * which has carried a version number since 2008, or else the log's own.
 */
const WINDOWS_SCRIPT = `
$ErrorActionPreference = 'Stop'
try {
  $batch = [Console]::In.ReadToEnd() | ConvertFrom-Json
  $source = $batch.source
  if (-not $source) {
    $known = (Get-Item 'HKLM:\\SYSTEM\\CurrentControlSet\\Services\\EventLog\\Application').GetSubKeyNames()
    $source = @($known -like '${DEFAULT_SOURCE}*' | Sort-Object -Descending) + 'Application' | Select-Object -First 1
  }
  [void][Diagnostics.EventLog]::SourceExists($source)
  foreach ($entry in $batch.entries) {
    [Diagnostics.EventLog]::WriteEntry($source, $entry.text, [Diagnostics.EventLogEntryType]$entry.type, [int]$entry.id)
  }
} catch {
  [Console]::Error.WriteLine($_.Exception.Message + ' An administrator registers a source with New-EventLog')
  exit 1
}`;

const WINDOWS_LABELS = {
  'Event Name': 'event',
  Message: 'message',
  Operator: 'operator',
  'Source Name': 'source',
  'Source ID': 'sourceid',
  'Execution ID': 'executionid',
  'Start Time': 'starttime',
  'End Time': 'endtime',
  'Data Code': 'datacode',
} as const;

/** The command is the same whatever is logged. The input is ASCII, so that no code page can change it. */
export function windowsCommand({ source }: EventLogOptions, entries: LogEntry[]): Command {
  const batch = entries.map((entry) => ({
    id: EVENTS[entry.event].windowsId,
    type: ENTRY_TYPES[severityOf(entry.event)],
    text: Object.entries(WINDOWS_LABELS)
      .map(([label, column]) => `${label}: ${shortened(printable(columnText(entry, column)), 16_000)}`)
      .join('\r\n'),
  }));
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return {
    file: join(process.env.SystemRoot ?? 'C:\\Windows', 'System32/WindowsPowerShell/v1.0/powershell.exe'),
    args: ['-NoProfile', '-NonInteractive', '-Command', WINDOWS_SCRIPT.replaceAll('\n', ';').replaceAll('{;', '{')],
    input: JSON.stringify({ source, entries: batch }).replace(/[^ -~]/g, escaped),
  };
}

function run({ file, args, input }: Command, seconds = 0): Promise<void> {
  return new Promise((resolve, reject) => {
    const options = { timeout: Math.ceil(seconds * 1000), killSignal: 'SIGKILL', windowsHide: true } as const;
    const child = execFile(file, args, options, (error, _stdout, stderr) => {
      // logger reports a message that it could not send, and still exits with 0.
      if (!error && stderr === '') resolve();
      else if (errorCode(error) === 'ENOENT') reject(new Error(`it needs the program ${file}, which was not found`));
      else reject(new Error(stderr.trim().split('\n')[0] || `${file} did not finish`));
    });
    // If the pipe closes early, the program's exit status reports why.
    child.stdin?.on('error', () => undefined).end(input);
  });
}

export default function eventLogProvider(options: EventLogOptions): LogProvider {
  const onWindows = process.platform === 'win32';
  const command = onWindows ? windowsCommand : syslogCommand;
  const pending: LogEntry[] = [];
  return {
    async validate() {
      if (onWindows && options.target) throw new Error('a socket is for syslog, and Windows has its own log');
      await run(command(options, []), options.timeout);
    },
    log: (entry) => void pending.push(entry),
    flush: () => run(command(options, pending.splice(0)), options.timeout),
  };
}
