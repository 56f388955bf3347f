import { userInfo } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it, test } from 'vitest';
import { Anonymizer } from '../../src/report/anonymizer.js';
import { renderPage } from '../../src/report/html.js';
import { put, tempFolder } from '../support/folders.js';
import { buildLog, damaged, hits, logBytes, putLog } from '../support/logs.js';
import { describeStores, load } from '../support/stores.js';
import { CRAWLER, daysAgo, exported, exportsOf, figuresOf, loadHits } from './support.js';

const MY = 'http://my.example.com/personal';
const NAMES = /quincy|zelda|zimmer|xavi|yolanda|wilbur|vesna|ulric/i;

describeStores('--anonymize', (fresh) => {
  it('leaves no name in the page, the figures or any export', async () => {
    const db = await loadHits(await fresh(), [
      { user: 'CORP\\Quincy', webapp: `${MY}/corp_quincy`, referral: `${MY}/quincy/default.aspx` },
      {
        user: 'corp\\zelda.zimmer',
        day: daysAgo(50),
        sitecollection: 'zelda_zimmer',
        url: 'Zelda Zimmer to Quincy.doc',
      },
      {
        user: 'CORP\\Xavié',
        querystring: 'a=CORP%5CQuincy&b=CORP%255Czelda%252Ezimmer&c=xavi%C3%A9',
        command: 'XAVIÉ',
      },
      { referral: 'http://my.example.com/Person.aspx?accountname=ELSE%5Cyolanda', useragent: 'Quincy/1.0 (x)' },
      { ...CRAWLER, webapp: `${MY}/corp_wilbur`, command: 'wilbur', querystring: 'to=vesna%40example.com' },
    ]);
    const root = join(tempFolder(), 'ulric');
    putLog(root, damaged(buildLog(hits(20)), 7), { day: daysAgo(3) });
    put(join(root, 'undated.log'), logBytes(hits(2)));
    await load({ db, sources: [root], server: 'quincy-pc' });

    const plain = JSON.stringify([await figuresOf(db), await exported(db)]);
    for (const name of NAMES.source.split('|')) expect(plain.toLowerCase()).toContain(name);
    const figures = await figuresOf(db, { anonymize: true });
    expect(JSON.stringify(figures)).not.toMatch(NAMES);
    expect(renderPage(figures)).not.toMatch(NAMES);
    expect(figures.trust.loading.runs.rows.map((run) => run.caller)).not.toContain(userInfo().username);
    expect(figures.totals).toEqual(JSON.parse(plain)[0].totals);
    const narrow = await figuresOf(db, { anonymize: true, site: `${MY}/corp_quincy` });
    expect(JSON.stringify(narrow)).not.toMatch(NAMES);
    expect(narrow.sites.rows[0].name).toBe(`${MY}/${narrow.users.rows[0].name}`);
    expect(JSON.stringify(figures)).not.toContain(narrow.users.rows[0].name);

    const usage = 'Site Web Document User SiteUser Referrer Search Agent'.split(' ').map((name) => `${name}Usage`);
    const requests = ['Hits', 'IdleContent', 'LastUse', ...usage].map((view) => ({ view, anonymize: true }));
    // Quincy made no hit on that day, and his name is in one.
    requests.push({ to: daysAgo(50), anonymize: true });
    for (const rows of await exportsOf(db, requests)) {
      expect(rows).not.toEqual([]);
      expect(JSON.stringify(rows)).not.toMatch(NAMES);
    }
  });
});

test('one person has one pseudonym in every spelling, and other text stays', () => {
  const anonymizer = new Anonymizer(
    ['corp\\j.smith', 'other\\ann', 'corp\\ann', 'sharepoint\\system', 'corp\\田中'],
    [],
  );
  const smith = anonymizer.user('CORP\\J.Smith ');
  for (const spelling of ['corp%5Cj%2Esmith', 'CORP_j_smith', 'J+Smith', 'corp%u005cj.smith', 'j.smith']) {
    expect(anonymizer.text(`a=%20&u=${spelling}&b=1`)).toBe(`a=%20&u=${smith}&b=1`);
  }
  expect(anonymizer.text('資料田中様.doc')).toBe(`資料${anonymizer.user('corp\\田中')}様.doc`);
  expect(anonymizer.user('corp\\ann')).not.toBe(anonymizer.user('other\\ann'));
  expect(anonymizer.user('')).toBe('');
  const other = 'http://corp.example.com/system/annual%20planning 100%.doc?x=%25';
  expect(anonymizer.text(other)).toBe(other);
});

test('no login survives, however it is encoded and whatever is around it', () => {
  const login = fc.stringMatching(/^[g-z][a-zé]{4,8}[0-9]{0,3}$/).filter((text) => !'person'.includes(text));
  const everyByte = (text) => Buffer.from(text).toString('hex').replace(/../g, '%$&');
  const encode = fc.constantFrom(String, encodeURIComponent, escape, everyByte, (text) =>
    encodeURIComponent(everyByte(text)),
  );
  const edge = fc.constantFrom('', '/', 'x=', '_', '%20', '%2F', '%', '"', '\\', '%e9 ');
  fc.assert(
    fc.property(
      login,
      encode,
      edge,
      fc.constantFrom('', '/', '&y', '.doc', '%', '%20'),
      (name, encoded, before, after) => {
        const anonymizer = new Anonymizer([`corp\\${name}`], []);
        const result = anonymizer.text(before + encoded(name.toUpperCase()) + after);
        expect(result).toBe(before + anonymizer.user(`corp\\${name}`) + after);
      },
    ),
    { seed: 6, numRuns: 500 },
  );
});
