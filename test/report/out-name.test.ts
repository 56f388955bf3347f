import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkExtension, checkOut } from '../../src/report/out-file.js';
import { resolveSettings } from '../../src/settings/settings.js';
import { cli } from '../support/cli.js';
import { put, tempFolder } from '../support/folders.js';

test.each([
  ['export', 'x.XLS', 'export writes .xlsx'],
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

test('--out refuses the settings file in use, and each file that it names, under any of their names', async () => {
  const [folder, link] = [tempFolder(), join(tempFolder(), 'link')];
  symlinkSync(folder, link, 'junction');
  const text = JSON.stringify({ logging: 'logging.json', log: ['json=runs.jsonl', 'sql=runs.data'] });
  const config = put(join(folder, 'settings.json'), text);
  put(join(folder, 'logging.json'), JSON.stringify({ providers: { mine: { type: './mine.mjs' } } }));
  const settings = await resolveSettings({ config }, {});
  const files = {
    'settings.json': 'the settings file',
    'logging.json': 'logging settings',
    'mine.mjs': 'module',
    'runs.jsonl': 'target',
    'runs.data.wal': 'target',
  };
  for (const [name, what] of Object.entries(files)) {
    for (const above of [folder, link]) await expect(checkOut(join(above, name), settings)).rejects.toThrow(what);
  }
  await expect(checkOut(join(link, 'hits.json'), settings)).resolves.toMatch(/hits\.json$/);

  const { status } = await cli(['export', '--config', 'settings.json', '--out', config], { cwd: folder });
  expect([status, readFileSync(config, 'utf8')]).toEqual([2, text]);
});
