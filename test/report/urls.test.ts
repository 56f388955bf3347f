import { expect, it } from 'vitest';
import { describeStores } from '../support/stores.js';
import { CRAWLER, daysAgo, exportsOf, figuresOf, loadHits, namesIn, SITES } from './support.js';

describeStores('spellings of a URL', (fresh) => {
  it('takes %20 for a space, and a default port for none', async () => {
    const spaced = { webapp: `${SITES}/a b`, sitecollection: 'c d', url: 'My Doc.doc' };
    const escaped = { webapp: `${SITES}/a%20b`, sitecollection: 'c%20d', url: 'My%20Doc.doc' };
    const inside = ['http://intranet.example.com:80/a b', 'http://ported/', 'https://intranet.example.com:443/'];
    const outside = ['http://intranet.example.com:8080/', 'https://intranet.example.com:80/'];
    const db = await loadHits(await fresh(), [
      { ...spaced, ...CRAWLER, day: daysAgo(60), referral: '' },
      ...[...inside, inside[0].replace(' ', '%20'), ...outside].map((referral) => ({ ...escaped, referral })),
      { webapp: 'http://ported:80', referral: '' },
    ]);
    const url = `${SITES}/a b/c d/my doc.doc`;
    const figures = await figuresOf(db, { site: escaped.webapp });
    expect(namesIn(figures.insideReferrers).sort()).toEqual(inside);
    expect(namesIn(figures.outsideReferrers).sort()).toEqual(outside);
    expect(figures.documents.rows).toMatchObject([{ name: url, hits: 7, humanHits: 6, people: 1 }]);
    expect(namesIn(figures.webs)).toEqual([`${SITES}/a b/c d`]);
    expect(figures.siteDetails.map(({ trend }) => trend.at(-1))).toEqual([6]);

    const [idle, lastUse, ...hits] = await exportsOf(db, [
      { view: 'IdleContent' },
      { view: 'LastUse', url: escaped.url },
      { url: spaced.url },
      { url: escaped.url },
      { site: `${spaced.webapp}/c d` },
      { url: url.replace('.com/', '.com:80/') },
      { url: url.replace('.com/', '.com:80/').replace('http://', '') },
      { site: spaced.webapp.replace('.com/', '.com:80/') },
      { url: 'http://ported/a.doc' },
      { url: url.replace('.com/', '.com:443/') },
    ]);
    expect(idle).toEqual([]);
    expect(lastUse).toMatchObject([{ url, idle_days: 0, automated_hits: 1 }]);
    expect(hits.map((rows) => rows.length)).toEqual([7, 7, 7, 7, 7, 7, 1, 0]);
  });
});
