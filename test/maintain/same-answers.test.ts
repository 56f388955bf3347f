import { expect, test } from 'vitest';
import { readArrivals } from '../../src/ledger/arrivals.js';
import { MACHINE } from '../../src/ledger/files.js';
import { pruneBefore } from '../../src/maintain/prune.js';
import { allFiles } from '../../src/store/queries/files.js';
import { sql } from '../../src/store/statement.js';
import { put } from '../support/folders.js';
import { buildLog, DAY, hits, logBytes, notUtf8, putLog } from '../support/logs.js';
import { describeStores } from '../support/stores.js';
import { farm } from './support.js';

describeStores('what the stores compare differently', (fresh) => {
  test('a missing day, bytes that are all zero and the letter case of a machine', async () => {
    const site = await farm(fresh);
    putLog(site.logs, notUtf8(buildLog(hits(10)), 3));
    put(`${site.logs}/00.log`, logBytes(hits(3, 50)));
    await site.load({ onError: 'ignore' });
    expect((await site.select(allFiles())).map(({ day }) => day)).toEqual([DAY, null]);

    await site.call((db) => db.run(sql`UPDATE internal.rejections SET raw_bytes = ${Buffer.alloc(8)}`));
    await site.call((db, settings, host) => pruneBefore(db, settings, host, '2009-01-01'));
    expect(await site.select('SELECT raw_bytes FROM internal.rejections')).toEqual([{ raw_bytes: Buffer.alloc(0) }]);

    await site.byHand('DELETE FROM internal.files');
    const searchedAs = (machine) =>
      site.call(async (db) => {
        await db.run(sql`UPDATE internal.operations SET machine_name = ${machine}`);
        return (await readArrivals(db, MACHINE, [{ path: site.logs }])).firstSearch.size;
      });
    expect([await searchedAs(MACHINE.toUpperCase()), await searchedAs(`not-${MACHINE}`)]).toEqual([1, 0]);
  });
});
