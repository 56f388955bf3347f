import { expect, test } from 'vitest';
import { hit, hits, putLog } from '../support/logs.js';
import { describeMssql, onServer } from '../support/stores.js';
import { createViewsAgain } from '../support/views.js';
import { farm } from './support.js';

describeMssql("the SSIS package's table, on SQL Server", (fresh) => {
  test('is retried after a widening, verified and pruned with its old rows', async () => {
    const site = await farm(fresh);
    await onServer(
      site.db,
      `CREATE TABLE dbo.UsageLog (id uniqueidentifier, [time] datetime, webapp varchar(50), sitecollection varchar(50),
         url varchar(100), [user] varchar(50), referral varchar(150), command varchar(100), useragent varchar(150),
         querystring varchar(150));
       INSERT INTO dbo.UsageLog ([time]) VALUES ('2008-01-01T23:59:59'), ('2008-01-02T00:00:00'), (NULL)`,
    );
    expect((await site.cli('migrate', '--keep-widths', '--yes')).status).toBe(0);
    putLog(site.logs, hits(10).with(2, hit(2, { url: 'x'.repeat(120) })));
    expect((await site.load()).rows).toMatchObject({ inserted: 9, rejected: 1 });

    expect((await site.cli('errors', 'retry')).stdout).toContain('too long for its column, varchar(100)');
    // Babelfish widens no column that a view uses.
    await createViewsAgain(site.db, { between: ['ALTER TABLE dbo.UsageLog ALTER COLUMN url varchar(200)'] });
    expect((await site.cli('errors', 'retry')).status).toBe(0);
    expect(await site.findings([site.logs])).toEqual(['legacy 3']);

    // This table has no unique key, and takes NULL anywhere.
    await site.byHand('INSERT INTO UsageLog SELECT * FROM UsageLog WHERE file_id = 1 AND bytes = 1001');
    await site.byHand('UPDATE UsageLog SET referral = NULL WHERE bytes = 1003');
    await site.byHand('UPDATE UsageLog SET flags = NULL WHERE bytes = 1004');
    await site.byHand('UPDATE UsageLog SET file_offset = NULL WHERE bytes = 1005');
    expect(await site.findings()).toEqual(['added 1', 'doubled 1', 'edited 2', 'legacy 3', 'missing 1']);

    const { stdout } = await site.cli('prune', '--before', '2008-01-02', '--yes');
    expect(stdout).toContain('1 row that the SSIS package loaded');
    expect(stdout).toContain('Pruned 1 row');
    expect(await site.rows()).toBe(13);
  });
});
