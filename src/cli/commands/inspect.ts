import type { Command } from 'commander';
import { examples, formatOption, readingOptions } from '../options.js';

export function inspectCommand(program: Command): void {
  const command = program
    .command('inspect')
    .description("print a file's hits, with no database")
    .argument('<file>', 'a usage log, an IIS log, a .gz, a .zip or a path inside a zip')
    .option('--layout', "print how it was decoded, or why not, with no user's data")
    .option('--config <file>', 'a JSON settings file')
    .action(inspect);
  examples(
    readingOptions(formatOption(command)),
    'inspect logs/2008-04-29/00.log --format csv',
    'inspect logs/2008-04-29/00.log --layout',
  );
}

async function inspect(path: string, flags: { layout?: boolean }, command: Command): Promise<void> {
  const { printRows, rowFormat, say, settingsOf, warn } = await import('../terminal.js');
  const settings = await settingsOf(command);
  if (flags.layout) {
    const { layoutReport } = await import('../../formats/layout-report.js');
    const { openNamedFile } = await import('../../maintain/read-file.js');
    const file = await openNamedFile(path);
    const report = await layoutReport(file, settings.codec).finally(() => file.close());
    const lines = Object.entries(report).map(([name, value]) => `${name}: ${value}`);
    return say(...(rowFormat(settings) === 'json' ? [JSON.stringify(report)] : lines));
  }
  const { inspectFile } = await import('../../maintain/inspect.js');
  const result = await inspectFile(path, settings, warn, () => {
    process.exitCode = 3;
  });
  return printRows(result, settings, { isData: true });
}
