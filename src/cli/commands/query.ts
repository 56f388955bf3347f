import type { Command } from 'commander';
import { databaseOptions, examples, formatOption } from '../options.js';

export function queryCommand(program: Command): void {
  const command = program
    .command('query')
    .description('run one SELECT, which can change no table and no file')
    .argument('<sql>', 'the statement, in quotes')
    .action(query);
  examples(
    databaseOptions(formatOption(command)),
    'query "SELECT site_url, COUNT(*) AS hits FROM Hits GROUP BY site_url ORDER BY hits DESC"',
    'query "SELECT * FROM Hits WHERE document LIKE \'%.xls\'" --format csv',
  );
}

async function query(sql: string, _flags: object, command: Command): Promise<void> {
  const { retryPolicyAtTerminal, printRows, settingsOf } = await import('../terminal.js');
  const { withDatabase } = await import('../../store/open.js');
  const settings = await settingsOf(command);
  await withDatabase(settings.db, 'read', retryPolicyAtTerminal(settings), async (db) =>
    printRows(await db.userSelect(sql), settings),
  );
}
