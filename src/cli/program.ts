import { Command, CommanderError } from 'commander';
import { describeError, OutputClosed, UsageError } from '../core/errors.js';
import { VERSION } from '../core/package.js';
import { redact } from '../core/secrets.js';
import { printable } from '../core/text.js';
import { COMMANDS } from './commands/all.js';
import { refuseCutCommand, refuseLogins, refuseRepeats, refuseRunOnQuotes } from './options.js';

/** Commander repeats a mistyped option with its value, which may be a password. */
function safeUsageError(text: string): string {
  const lines = redact(text.replace(/(unknown option '(?:--[^=']*|-[^-]))[\s\S]*'/, "$1'")).split('\n');
  return lines.map(printable).join('\n');
}

/** Runs one command line, and sets the process's exit status. */
export async function runProgram(args: string[]): Promise<void> {
  // A closed pipe or a full disk under a log line must not end a load. Whoever writes a result hears of it.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

  const program = new Command('moss-etl')
    .description('Loads SharePoint 2007 usage logs into DuckDB or SQL Server, exactly once.')
    .version(VERSION)
    .exitOverride()
    .hook('preAction', refuseRunOnQuotes)
    .hook('preAction', refuseLogins)
    .configureOutput({ outputError: (text, write) => write(safeUsageError(text)) })
    .addHelpText('after', '\nStart with:\n  moss-etl load <folder>\n  moss-etl <command> --help');
  for (const register of COMMANDS) register(program);
  refuseRepeats(program);

  try {
    refuseCutCommand(process.env.MOSS_ETL_CMD_LINE);
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
    } else if (!(error instanceof OutputClosed)) {
      process.stderr.write(`error: ${printable(describeError(error))}\n`);
      process.exitCode = error instanceof UsageError ? 2 : 1;
    }
  }
}
