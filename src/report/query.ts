// The parts of the command query that touch files: --file and --out.
import { readFile, writeFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { describeError, UsageError } from '../core/errors.js';
import type { RetryPolicy } from '../core/retry.js';
import { encodingOf } from '../core/text.js';
import { watched } from '../output/cells.js';
import { formatRows } from '../output/formats.js';
import type { Settings } from '../settings/settings.js';
import { withDatabase } from '../store/open.js';
import { checkExtension, checkOut, replaceFile } from './out-file.js';

const FORMATS = ['csv', 'jsonl', 'json', 'xlsx', 'table'] as const;

export async function readStatement(path: string): Promise<string> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new UsageError(`--file ${path} can't be read: ${describeError(error)}.`);
  });
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes);
  if (text.includes('\ufffd')) throw new UsageError(`--file ${path} is not Unicode text. Save it as UTF-8.`);
  return text;
}

/** Writes a statement's rows to `--out`, and gives their number. A settings file's format yields to the file's extension. */
export async function writeQuery(
  statement: string,
  flags: { out: string; format?: string },
  settings: Settings,
  policy: RetryPolicy,
): Promise<number> {
  const path = await checkOut(flags.out, settings);
  checkExtension(flags.out, 'query');
  const extension = extname(flags.out).slice(1).toLowerCase().replace('ndjson', 'jsonl');
  const wanted = flags.format ? [settings.format] : [extension, settings.format, 'csv'];
  const [format] = wanted.flatMap((name) => FORMATS.filter((known) => known === name));
  if (!format) throw new UsageError(`For query, --format must be one of: ${FORMATS.join(', ')}.`);

  let count = 0;
  await withDatabase(settings.db, 'read', policy, async (db) => {
    const result = watched(await db.userSelect(statement), (page) => {
      policy.signal?.throwIfAborted();
      count += page.length;
      return page;
    });
    const write = async (unfinished: string): Promise<void> => {
      if (format !== 'xlsx') return writeFile(unfinished, formatRows(result, format));
      const { writeWorkbook } = await import('../output/workbook.js');
      await writeWorkbook(unfinished, [{ name: 'Query', read: () => result }]);
    };
    await replaceFile(path, write, policy.signal);
  });
  return count;
}
