import type { Command } from 'commander';
import type { Cell } from '../../store/database.js';
import { databaseOptions, examples, formatOption } from '../options.js';

const NEWEST = 50;

export function runsCommand(program: Command): void {
  const command = program
    .command('runs')
    .description('list the runs, or show one: its first error, counts, steps and messages')
    .argument('[id]', 'an execution_id')
    .option('--all', `in a table, every run and not the newest ${NEWEST}; with an id, every stored message`)
    .action(runs);
  examples(databaseOptions(formatOption(command)), 'runs', 'runs 7', 'runs 7 --all', 'runs --format json');
}

async function runs(id: string | undefined, { all = false }: { all?: boolean }, command: Command): Promise<void> {
  const { retryPolicyAtTerminal, printRows, rowFormat, say, settingsOf } = await import('../terminal.js');
  const { withDatabase } = await import('../../store/open.js');
  const { listRuns, readRun, runId } = await import('../../maintain/runs.js');
  const { runLines } = await import('../../maintain/runs-text.js');
  const { cellJson, resultOf } = await import('../../output/cells.js');
  const settings = await settingsOf(command);
  const format = rowFormat(settings);
  const wanted = id === undefined ? undefined : runId(id);
  await withDatabase(settings.db, 'read', retryPolicyAtTerminal(settings), async (db) => {
    // A script gets all of them, since nothing could tell it that some are missing.
    if (wanted === undefined)
      return printRows(await listRuns(db, all || format !== 'table' ? undefined : NEWEST), settings);
    const run = await readRun(db, wanted, all || format !== 'table');
    if (format === 'table') return say(...runLines(run));
    if (format !== 'csv') return say(cellJson((format === 'json' ? [run] : run) as unknown as Cell));
    return printRows(resultOf(['message_time', 'event_name', 'execution_path', 'message'], run.messages), settings);
  });
}
