import type { Command } from 'commander';
import { databaseOptions, examples, formatOption, loggingOptions } from '../options.js';

export function filesCommand(program: Command): void {
  const files = program.command('files').description('list the known files, and why one is kept or set aside');
  databaseOptions(formatOption(files)).configureHelp({ showGlobalOptions: true }).action(list);
  examples(files, 'files', 'files --format csv');

  const command = files
    .command('dismiss')
    .description('give up a file that is set aside or failed; it is then skipped, and never retired')
    .argument('<path>', 'as "files" lists it')
    .requiredOption('--reason <text>', 'why, for the record')
    .action(dismiss);
  examples(loggingOptions(command), 'files dismiss logs/2008-04-29/00.log --reason "an edited copy"');

  const accepting = files
    .command('accept')
    .description('load a file that is set aside as a copy, as a log of its own')
    .argument('<path>', 'as "files" lists it')
    .option('--first-day <date>', 'the day of its first hits, when its times run over midnight')
    .option('--date <date>', 'its day, when it is in no dated folder')
    .option('--json', 'print the summary as JSON')
    .action(accept);
  examples(loggingOptions(accepting), 'files accept logs/2008-04-29/00.log');
}

async function list(_flags: object, command: Command): Promise<void> {
  const { retryPolicyAtTerminal, printRows, settingsOf } = await import('../terminal.js');
  const { withDatabase } = await import('../../store/open.js');
  const { listFiles } = await import('../../maintain/files.js');
  const settings = await settingsOf(command);
  await withDatabase(settings.db, 'read', retryPolicyAtTerminal(settings), async (db) =>
    printRows(await listFiles(db, settings), settings),
  );
}

async function dismiss(path: string, { reason }: { reason: string }, command: Command): Promise<void> {
  const { say, settingsOf } = await import('../terminal.js');
  const { processHost } = await import('../../core/host.js');
  const { dismissFile } = await import('../../maintain/files.js');
  await say(await dismissFile(await settingsOf(command), processHost(), path, reason));
}

async function accept(path: string, { firstDay }: { firstDay?: string }, command: Command): Promise<void> {
  const { signal, giveUp } = (await import('../signals.js')).stopSignals();
  const { say, settingsOf } = await import('../terminal.js');
  const { EXIT_STATUS, summaryLines } = await import('../load-summary.js');
  const { processHost } = await import('../../core/host.js');
  const { acceptFile } = await import('../../service/accept.js');
  const { resolveDay } = await import('../../settings/settings.js');
  const settings = { ...(await settingsOf(command)), retirement: undefined };
  const host = { ...processHost(signal), giveUp };
  const start = host.clock.now();
  const result = await acceptFile(
    settings,
    host,
    path,
    firstDay && resolveDay(firstDay, '--first-day', settings.dateOrder),
  );
  process.exitCode = result.status === 'canceled' ? signal.reason : EXIT_STATUS[result.status];
  await say(...summaryLines(result, settings, host.clock.now() - start));
}
