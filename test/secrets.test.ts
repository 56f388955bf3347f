import { join } from 'node:path';
import { expect, test } from 'vitest';
import { looksLikeLogin, redact } from '../src/core/secrets.js';
import { resolveSettings } from '../src/settings/settings.js';
import { cli } from './support/cli.js';
import { filesIn, put, tempFolder } from './support/folders.js';

const URL = 'mssql://sa:Hunt3rTwo@127.0.0.1:1/d';
const PAIRS = 'Server=127.0.0.1,1;User Id=sa;Password=Hunt3rTwo';

test.each([
  ['load', '.', URL, '--log', 'text=t.csv'],
  ['load', '.', '--log', `text=${URL}`],
  ['load', '.', '--archive', PAIRS],
  ['load', '--config', URL],
  ['verify', URL],
  ['status', PAIRS],
  ['inspect', URL],
  ['sample', URL],
  ['files', 'dismiss', URL, '--reason', 'none'],
  ['errors', 'list', '--file', URL],
  ['export', '--out', URL],
])('a login in place of a path is refused unsaid: %s %s %s', async (...args) => {
  const cwd = tempFolder();
  const { status, stdout, stderr } = await cli(args, { cwd });
  expect([status, stdout, filesIn(cwd)]).toEqual([2, '', []]);
  expect(stderr).toContain('A database goes after --db.');
  expect(stderr).not.toMatch(/Hunt3rTwo|127/);
});

test('so is one in a settings file, but a database and a module take one', async () => {
  const resolved = (settings) =>
    resolveSettings({ config: put(join(tempFolder(), 'settings.json'), JSON.stringify(settings)) }, {});
  const providers = { one: { type: 'eventlog', target: URL } };
  for (const settings of [{ sources: [URL] }, { archive: URL }, { logging: URL }, { logging: { providers } }]) {
    await expect(resolved(settings)).rejects.toThrow('looks like a connection string');
  }
  expect((await resolved({ log: [`sql=${URL}`, `./mine.mjs=${URL}`] })).logging.providers).toHaveLength(2);
});

test('a URL is masked in the forms that a path gives it, and real paths are left alone', () => {
  for (const slash of ['//', '/', '\\', '\\\\']) {
    expect(redact(`/home/mssql:${slash}sa:0ther/pw@host/d`)).toBe(`/home/mssql:${slash}sa:***@host/d`);
  }
  const paths = ['C:\\logs\\a@b', 'C:/logs/a@b', '\\\\host@SSL\\logs', 'server=WFE1/logs', '/mnt/04:30/me@corp'];
  expect(paths.filter(looksLikeLogin)).toEqual([]);
  expect(redact('C:\\logs: ask me@corp')).toBe('C:\\logs: ask me@corp');
  expect(['sa:0ther@host/d', 'mssql://host/d?password=x'].map(looksLikeLogin)).toEqual([true, true]);
});
