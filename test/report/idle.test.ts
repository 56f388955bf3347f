import { expect, it } from 'vitest';
import { cli } from '../support/cli.js';
import { describeStores, select } from '../support/stores.js';
import { CRAWLER, daysAgo, exported, figuresOf, loadHits, SITES } from './support.js';

const OLD_APP = { webApp: '99999999-1111-4222-8333-444455556666', webapp: 'http://old.example.com' };
const site = (name) => ({ webapp: `${SITES}/${name}` });
const used = (name, ago, more = {}) => ({ ...site(name), day: daysAgo(ago), ...more });
const idleSites = ({ idle }) =>
  Object.fromEntries(idle.sites.map(({ name, idleDays }) => [name.split('/').at(-1), idleDays]));

const FARM = [
  ...['d29', 'd30', 'd90', 'never', 'anonymous', 'logo'].map((name) => used(name, 0, CRAWLER)),
  used('d29', 29),
  used('d30', 30),
  used('d90', 90),
  used('d90', 99),
  used('anonymous', 1, { user: '' }),
  used('logo', 1, { url: 'logo.gif' }),
  // Its logs end early, and it was used on their last day.
  { ...OLD_APP, day: daysAgo(80) },
  { ...OLD_APP, day: daysAgo(85), url: 'b.doc' },
];

describeStores('idle content', (fresh) => {
  it("counts back from each web application's own last day, whatever the report's filters", async () => {
    const db = await loadHits(await fresh(), FARM);
    const figures = await figuresOf(db);
    expect(idleSites(figures)).toEqual({ never: 100, d90: 90, d30: 30 });
    expect(figures.idle.periods).toEqual([
      { days: 30, sites: 3, documents: 4 },
      { days: 90, sites: 2, documents: 3 },
      { days: null, sites: 1, documents: 2 },
    ]);
    const listed = [...figures.idle.sites, ...figures.idle.documents].map(({ name }) => name);
    expect((await select(db, 'SELECT url FROM IdleContent')).map(({ url }) => url).sort()).toEqual(listed.sort());

    expect((await figuresOf(db, { from: daysAgo(0) })).idle).toEqual(figures.idle);
    expect((await figuresOf(db, { to: daysAgo(50) })).idle).toEqual(figures.idle);
    expect(idleSites(await figuresOf(db, { site: `${SITES}/d90` }))).toEqual({ d90: 90 });
    expect((await figuresOf(db, { site: OLD_APP.webapp })).idle.periods).toEqual([
      { days: null, sites: 0, documents: 0 },
    ]);
    expect(await exported(db, { view: 'IdleContent', from: daysAgo(0), site: `${SITES}/d29` })).toEqual([]);
  });

  it('claims no more days than prune has left', async () => {
    const db = await loadHits(await fresh(), FARM);
    expect((await cli(['prune', '--db', db, '--before', daysAgo(40), '--yes'])).status).toBe(0);
    const figures = await figuresOf(db);
    expect(idleSites(figures)).toEqual({ never: 31, d90: 31, d30: 30 });
    expect(figures.idle.periods.map(({ days }) => days)).toEqual([30, null]);
    expect(figures.trust.prunedHits).toBe(4);
  });

  it('sees use under another host name, in another letter case, and of a site that was made anew', async () => {
    const id = '11111111-1111-4111-8111-111111111111';
    const db = await loadHits(await fresh(), [
      used('zoned', 60, { ...CRAWLER, id, url: 'Ü.doc' }),
      { webapp: 'https://extranet.example.com/sites/zoned', id, url: 'ü.DOC' },
      used('restored', 60, { ...CRAWLER, id: id.replace('1', '2') }),
      used('restored', 0),
    ]);
    expect(await select(db, 'SELECT url FROM IdleContent')).toEqual([]);
  });
});
