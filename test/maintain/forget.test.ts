import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { holdDatabasesOpen } from '../support/held-open.js';
import { buildLog, DAY, hit, hits, notUtf8, putLog, WEB_APP } from '../support/logs.js';
import { describeStores, fakeClock } from '../support/stores.js';
import { farm } from './support.js';

holdDatabasesOpen();

describeStores('forget', (fresh) => {
  test('says what goes, asks, and lets the next load put the log right', async () => {
    const site = await farm(fresh);
    const path = putLog(site.logs, notUtf8(buildLog(hits(20)), 2));
    putLog(site.logs, hits(7, 100), { day: '2008-04-30' });
    await site.load();
    await site.byHand(`UPDATE UsageLog SET "time" = '2001-01-01T00:00:00' WHERE file_id = 1 AND file_offset = 350`);

    const plan = `Forgetting log 1 of ${DAY} removes 19 rows and 1 rejection.\n  Its file is at ${path}, with all its 20 records.\n`;
    expect(await site.cli('forget', '1')).toMatchObject({ status: 2, stdout: plan });
    expect(await site.cli('forget', '1', '--dry-run', '--yes')).toMatchObject({ status: 0 });
    expect(await site.cli('forget', '1', '9', '--yes')).toMatchObject({ status: 1, stdout: '' });
    expect(await site.cli('forget', path)).toMatchObject({ status: 2, stdout: plan });
    expect(await site.rows()).toBe(26);

    expect((await site.cli('forget', '1', '--yes')).stdout).toContain('Forgot 1 log and removed 19 rows.');
    expect(await site.rows()).toBe(7);
    expect(await site.findings()).toEqual([]);
    expect(await site.select('SELECT status FROM internal.operations WHERE operation_type = 1002')).toEqual([
      { status: 7 },
    ]);
    expect(await site.load()).toMatchObject({
      files: { loaded: 1, unchanged: 1 },
      rows: { inserted: 19, rejected: 1 },
    });
    expect(await site.findings()).toEqual(['open 1']);
  });

  test('a copy that was set aside because of the log loads in its place', async () => {
    const site = await farm(fresh);
    const wrong = putLog(site.logs, hits(20).with(3, hit(3, { status: 500 })));
    putLog(site.logs, hits(20), { name: '01.log' });
    expect((await site.load()).files.failed).toBe(1);
    rmSync(wrong);
    expect((await site.cli('forget', '1', '--yes')).stdout).toMatch(
      /Its file can't be found.*\n.*set aside is at .*01.log, with only 19 of/,
    );
    expect(await site.load()).toMatchObject({ status: 'succeeded', rows: { inserted: 20 } });
    expect(await site.findings([site.logs])).toEqual([]);
  });

  test('a file of another log gets back the hits that had bounced, even when it has grown', async () => {
    const site = await farm(fresh);
    const today = { clock: fakeClock(`${DAY}T12:00:00Z`) };
    const { bytes, records } = buildLog(hits(30));
    const blanked = (from, to, end) =>
      Buffer.from(bytes.subarray(0, records[end - 1].end)).fill(0xee, records[from].start, records[to - 1].end);
    // Two scraps become two logs, and a third file has the records of both.
    const scraps = join(site.folder, 'scraps');
    putLog(scraps, blanked(5, 10, 20));
    putLog(scraps, blanked(0, 5, 10), { name: '01.log' });
    await site.load({ sources: [scraps] }, today);
    putLog(site.logs, bytes.subarray(0, records[19].end));
    expect((await site.load({}, today)).rows).toMatchObject({ inserted: 0, bounced: 20 });

    expect((await site.cli('forget', '2', '--yes')).stdout).toContain('removed 5 rows');
    putLog(site.logs, bytes);
    expect((await site.load({}, today)).rows.inserted).toBe(15);
    expect(await site.rows()).toBe(30);
  });

  test('keeps the note of where a file was archived, and is not fooled by another file at its path', async () => {
    const site = await farm(fresh);
    const archive = join(site.folder, 'archive');
    const archived = join(archive, WEB_APP, DAY, '00.log');
    putLog(site.logs, hits(20));
    await site.load({ archive });
    putLog(site.logs, hits(20, 100));
    putLog(archive, hits(15));

    const { stdout } = await site.cli('forget', '1', '--yes');
    expect(stdout).toContain(`Its file is in the archive, as ${archived}, with only 15 of its 20 records.`);
    expect(stdout).not.toContain('Its file is at');
    expect(await site.select('SELECT state, archive_path, file_id FROM internal.files')).toEqual([
      { state: 'archived', archive_path: archived, file_id: null },
    ]);
    expect((await site.load({ sources: [archive] })).rows.inserted).toBe(15);
  });

  test('lets a file that was loaded under the wrong day be loaded under the right one', async () => {
    const site = await farm(fresh);
    putLog(site.logs, hits(20), { day: '04-05-2008' });
    await site.load({ dateOrder: 'mdy' });
    expect((await site.load({ dateOrder: 'dmy' })).said).toContain('moss-etl forget 1');
    await site.cli('forget', '1', '--yes');
    expect((await site.load({ dateOrder: 'dmy' })).rows.inserted).toBe(20);
    expect(await site.select('SELECT day FROM internal.logs')).toEqual([{ day: '2008-05-04' }]);
  });
});
