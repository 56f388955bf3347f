import { expect, it } from 'vitest';
import { BROWSERS, OFFICE_CLIENTS } from '../../src/sample/vocabulary.js';
import { inProcess } from '../support/in-process.js';
import { describeStores, select } from '../support/stores.js';
import { CRAWLER, loadHits } from './support.js';

const automatedOf = async (db) =>
  (await select(db, 'SELECT is_automated FROM ReportHits ORDER BY hit_time')).map((row) => row.is_automated);

describeStores('automated hits', (fresh) => {
  it('are those of crawlers and system accounts, and not of browsers, Office or WebDAV', async () => {
    const agents = (...texts) => texts.map((useragent) => ({ useragent }));
    const users = (...names) => names.map((user) => ({ user }));
    const machines = [
      CRAWLER,
      ...agents(
        'msnbot/1.1 (+http://search.msn.com/msnbot.htm)',
        'gsa-crawler (Enterprise)',
        'Wget/1.10',
        'Yahoo! Slurp',
      ),
      ...users('SHAREPOINT\\system', 'NT AUTHORITY\\NETWORK SERVICE', 'EXAMPLE\\WFE1$'),
    ];
    const people = [
      ...agents(...BROWSERS, ...OFFICE_CLIENTS, 'Microsoft Office Existence Discovery', 'Android 9; CUBOT X19', ''),
      ...users('', 'EXAMPLE\\system', 'EXAMPLE\\talbot', 'NT AUTHORITY\\IUSR'),
    ];
    const db = await loadHits(await fresh(), [...machines, ...people]);
    expect(await automatedOf(db)).toEqual([...machines.map(() => 1), ...people.map(() => 0)]);
  });

  it('follow the patterns that are added and removed, in which only * is special', async () => {
    const db = await loadHits(await fresh(), [
      ...['D\\SVC_É1', 'D\\svcxé1', 'D\\svc_e1', 'D\\xsvc_é1'].map((user) => ({ user })),
      ...["An O'Probe [100%]! 2", "o'probe 1!", "o'probe [100 or so]!"].map((useragent) => ({ useragent })),
    ]);
    const run = (...args) => inProcess(['automated', ...args, '--db', db]);
    const added = await run('add', '--user', 'Svc_é*', '--agent', "O'PROBE [100%]!", '--user', 'SVC_É*');
    expect(added.stdout).toMatch(/^Added the agent .*\nAdded the user .*\nThe user pattern "svc_é\*" was there.\n$/);
    expect(await automatedOf(db)).toEqual([1, 0, 0, 0, 1, 0, 0]);
    const listed = JSON.parse((await run('--format', 'json')).stdout);
    expect(listed.filter(({ pattern }) => pattern.startsWith('svc'))).toEqual([{ field: 'user', pattern: 'svc_é*' }]);

    expect((await run('remove', '--agent', "o'probe [100%]!", '--user', 'svc_e*')).status).toBe(1);
    expect((await run('add', '--agent', '*')).status).toBe(2);
    expect((await run('remove', '--user', 'SVC_É*')).status).toBe(0);
    expect(await automatedOf(db)).toEqual([0, 0, 0, 0, 1, 0, 0]);
  });
});
