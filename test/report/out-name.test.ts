import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkExtension } from '../../src/report/out-file.js';
import { cli } from '../support/cli.js';
import { tempFolder } from '../support/folders.js';

test.each([
  ['export', 'x.XLSX', 'Excel opens .csv'],
  ['export', 'x.csv.gz', 'names a .gz file'],
  ['report', 'x.pdf', 'Name a .html file'],
  ['report', 'x.csv', 'use export'],
])('%s refuses to write %s', async (command, name, advice) => {
  const folder = tempFolder();
  const { status, stderr } = await cli([command, '--db', join(folder, 'a.duckdb'), '--out', join(folder, name)]);
  expect([status, readdirSync(folder)]).toEqual([2, []]);
  expect(stderr).toContain(advice);
});

test("a command's own extensions pass, and so do those that promise no format", () => {
  for (const name of ['x.HTM', 'x', 'usage.2008-03']) expect(() => checkExtension(name, 'report')).not.toThrow();
  for (const name of ['x.ndjson', 'x.txt', 'a.pdf/x']) expect(() => checkExtension(name, 'export')).not.toThrow();
});
