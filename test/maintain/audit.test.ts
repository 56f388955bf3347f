import { expect, test } from 'vitest';
import { forgetLogs } from '../../src/maintain/forget.js';
import { pruneBefore } from '../../src/maintain/prune.js';
import { readRun } from '../../src/maintain/runs.js';
import { recorded } from '../../src/runs/recorded.js';
import { DAY, hits, putLog } from '../support/logs.js';
import { describeStores } from '../support/stores.js';
import { farm } from './support.js';

/** As after a kill, nothing reaches the database once a transaction has removed rows. */
function dieAfterDelete(db) {
  const [transaction, run] = [db.transaction.bind(db), db.run.bind(db)];
  let dead = false;
  db.run = (...args) => (dead ? Promise.reject(new Error('killed')) : run(...args));
  db.transaction = async (work) => {
    if (dead) throw new Error('killed');
    const result = await transaction(work);
    dead = (await db.rows('SELECT COUNT(*) AS n FROM UsageLog'))[0].n < 50;
    return result;
  };
}

describeStores('the record of a change', (fresh, dialect) => {
  test.each([
    [(...call) => pruneBefore(...call, '2009-01-01'), `Pruned 30 rows of ${DAY}.`],
    [(...call) => forgetLogs(...call, [1, 2]), expect.stringMatching(/^Forgot log 1 .* removed 30 rows\.$/)],
  ])('outlives a kill just after the rows went (%#)', async (change, message) => {
    const site = await farm(fresh);
    putLog(site.logs, hits(30));
    putLog(site.logs, hits(20, 100), { day: '2008-04-30' });
    await site.load();
    const killed = site.call((db, settings, host) => dieAfterDelete(db) ?? change(db, settings, host));
    await expect(killed).rejects.toThrow('killed');
    expect(await site.rows()).toBe(20);
    expect(await site.call((db) => readRun(db, 2, false))).toMatchObject({
      status: dialect === 'duckdb' ? 'ended unexpectedly' : 'running',
      messages: [{ message }],
    });
  });

  test('has an outcome once that was said already, and is completed when work is left', async () => {
    const site = await farm(fresh);
    putLog(site.logs, hits(3));
    await site.load();
    const work = async (run) => {
      run.root.emit('OnInformation', 'Half done.');
      run.unfinished = true;
      return 'Half done.';
    };
    await site.call((db, settings, host) => recorded('fix', db, settings, host, work));
    expect(await site.call((db) => readRun(db, 2, false))).toMatchObject({
      status: 'completed',
      outcome: 'Half done.',
      messages: [{ message: 'Half done.' }],
    });
  });
});
