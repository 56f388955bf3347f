import type { Command } from 'commander';
import { databaseOptions, examples } from '../options.js';

/** For `report` and `export`. */
export function filterOptions(command: Command): Command {
  return command
    .option('--from <date>', 'only this day and later')
    .option('--to <date>', 'only this day and earlier')
    .option('--date-order <order>', 'mdy or dmy, for dates like 04-05-2008')
    .option('--site <url>', 'only this site collection, or what lies below any other URL')
    .option('--include-automated', 'count crawlers and system accounts as people')
    .option('--anonymize', 'replace user names, also in URLs');
}

export function reportCommand(program: Command): void {
  const command = program
    .command('report')
    .description('write the usage report as one HTML page')
    .option('--out <file>', 'where to write the page; - is standard output')
    .option('--per <what>', 'owner or site: write a page and a workbook for each, into the folder of --out')
    .option('--json', 'print the figures as JSON')
    .action(report);
  examples(
    databaseOptions(filterOptions(command)),
    'report --out usage.html',
    'report --out march.html --from 2008-03-01 --to 2008-03-31 --anonymize',
    'report --per owner --out owners',
    'report --json --site http://intranet.example.com/sites/hr',
  );
}

async function report(
  flags: { out?: string; per?: string; includeAutomated?: boolean },
  command: Command,
): Promise<void> {
  const { retryPolicyAtTerminal, say, settingsOf, warn, write } = await import('../terminal.js');
  const { writeReport, writeReports } = await import('../../report/report.js');
  const settings = await settingsOf(command);
  const [policy, terminal] = [retryPolicyAtTerminal(settings), { say, warn, write }];
  if (flags.per === undefined) await writeReport(settings, flags, policy, terminal);
  else await writeReports(settings, { ...flags, per: flags.per }, policy, terminal);
}
