import { expect, it } from 'vitest';
import { processHost } from '../../src/core/host.js';
import { verify } from '../../src/maintain/verify/verify.js';
import { resolveSettings } from '../../src/settings/settings.js';
import { tempFolder } from '../support/folders.js';
import { hits, putLog } from '../support/logs.js';
import { FRESH, load, onDatabase } from '../support/stores.js';

it('compares each of many files with its own rows, where one query serves several', async () => {
  const [db, root] = [await FRESH.duckdb(), tempFolder()];
  const sizes = [10, 2500, 2500, 10, 4500, 10, 10];
  const paths = sizes.map((size, index) => putLog(root, hits(size, index * 5000), { name: `0${index}.log` }));
  await load({ db, sources: [root] });
  await onDatabase(db, 'write', (database) => database.run("UPDATE UsageLog SET url = 'x' WHERE bytes % 5000 = 1005"));
  const settings = await resolveSettings({ db, sources: [root] }, {});
  const { compared, findings } = await onDatabase(db, 'read', (database) =>
    verify(database, settings, processHost(), { sources: settings.sources }),
  );
  expect(compared).toEqual({ files: 7, records: 9540 });
  const unequal = findings.filter(({ kind }) => kind === 'fields');
  expect(unequal.map(({ path, count }) => [path, count])).toEqual(paths.map((path) => [path, 1]));
});
