// Random traffic is loaded twice: as it is, and with each name spelled in another way that means the same.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { seeded } from '../support/seeded.js';
import { describeStores, FRESH, onDatabase } from '../support/stores.js';
import { CRAWLER, daysAgo, exportsOf, figuresOf, guidOf, loadHits } from './support.js';

const [HOST, OTHER_HOST] = ['http://intranet.example.com', 'https://extranet.example.com'];
const SITE_PATHS = ['', '/sites/a', '/sites/b é'];
const WEBS = ['', 'news', 'news/über'];
const PATHS = ['default.aspx', 'docs/résumé 1.doc', 'docs/100%.xls', '資料/が.pdf', 'logo.png', '_vti_bin/lists.asmx'];
const USERS = ['', 'corp\\ann', 'corp\\émile', 'other\\ann', 'sharepoint\\system'];
const VIEWS = [
  ...'Daily Monthly Hourly Site Web Document User SiteUser Referrer Search'.split(' ').map((name) => `${name}Usage`),
  'LastUse',
];
/** The webs had other paths, and the sites other GUIDs, before this many days ago. */
const [RENAMED, RESTORED] = [50, 20];

const place = fc.record({
  site: fc.constantFrom(...SITE_PATHS),
  web: fc.constantFrom(...WEBS),
  path: fc.constantFrom(...PATHS),
});
const visit = fc.record({
  place,
  referrer: fc.option(place),
  user: fc.constantFrom(...USERS),
  ago: fc.constantFrom(0, 1, 29, 30, 31, 49, 60, 95),
  crawler: fc.boolean(),
  status: fc.constantFrom(200, 200, 304, 206),
  search: fc.constantFrom('', '', 'annual report'),
  /** Its bits choose the spellings. */
  style: fc.integer({ min: 0, max: 255 }),
});

const joined = (...parts) => parts.filter(Boolean).join('/');
const urlOf = ({ site, web, path }) => joined(HOST + site, web, path);
const isAutomated = ({ crawler, user }) => crawler || user === 'sharepoint\\system';

function respelled(text, style) {
  const cased = style & 1 ? text.toUpperCase() : text;
  const formed = style & 2 ? cased.normalize('NFD') : cased;
  return style & 4 ? encodeURI(formed).replaceAll('_', '%5F') : formed;
}

/** With a `style` of 0 and no `history`, it is the plain spelling. */
function hitOf({ place, referrer, user, ago, crawler, status, search }, style, history) {
  const hostOf = (bit) => (style & bit ? OTHER_HOST : HOST);
  const webOf = ({ web }) => (history && web && ago > RENAMED ? `old-${web}` : web);
  return {
    day: daysAgo(ago),
    id: guidOf(`${place.site} ${history && ago > RESTORED}`),
    webid: guidOf(place.web),
    webapp: hostOf(8) + respelled(place.site, style),
    sitecollection: respelled(webOf(place), style),
    url: respelled(place.path, style >> 1),
    user: user && (style & 16 ? 'i:0#.w|' : style & 32 ? '0#.w|' : '') + respelled(user, style & 1),
    referral: referrer
      ? hostOf(64) + respelled(`${referrer.site}/${joined(webOf(referrer), referrer.path)}`, style)
      : '',
    command: style & 128 ? ` ${search.toUpperCase().replace(' ', '   ')} ` : search,
    status,
    ...(crawler && CRAWLER),
  };
}

/**
 * Each web is crawled under all its names, so that the logs show what belongs together. Anonymous hits keep the first host
 * the busiest, as it is in the plain traffic.
 */
function withAnchors(visits) {
  const anchor = { referrer: null, user: '', status: 200, search: '', crawler: true, style: 0 };
  const crawls = SITE_PATHS.flatMap((site) =>
    WEBS.flatMap((web) =>
      [95, 0].map((ago) => ({ ...anchor, ago, place: { site, web, path: 'logo.png' }, style: ago ? 8 : 0 })),
    ),
  );
  const first = SITE_PATHS.map((site) => ({ ...anchor, ago: 95, place: { site, web: '', path: 'logo.png' } }));
  const balance = visits.filter(({ style }) => style & 8).map((each) => ({ ...each, style: 0 }));
  return [...visits, ...balance, ...crawls, ...first];
}

function count(visits) {
  const human = visits.filter((each) => !isAutomated(each));
  return {
    hits: visits.length,
    page_views: human.filter(({ place, status }) => status !== 206 && PATHS.indexOf(place.path) < 4).length,
    people: new Set(human.map(({ user }) => user).filter(Boolean)).size,
  };
}

function countBy(visits, keyOf) {
  const keys = new Set(visits.map(keyOf).filter((key) => key !== null));
  return Object.fromEntries([...keys].map((key) => [key, count(visits.filter((each) => keyOf(each) === key))]));
}

const KEYS = {
  MonthlyUsage: ['month', ({ ago }) => `${daysAgo(ago).slice(0, 7)}-01`],
  SiteUsage: ['site_url', ({ place }) => HOST + place.site],
  WebUsage: ['web_url', ({ place }) => urlOf({ ...place, path: '' })],
  DocumentUsage: ['url', ({ place }) => urlOf(place)],
  UserUsage: ['user_name', ({ user }) => user],
  ReferrerUsage: ['referrer', ({ referrer }) => referrer && urlOf(referrer)],
};

/** Each filter in a plain and in another spelling, with the visits that it means. */
const FILTERS = [
  [
    { site: `${HOST}/sites/b é` },
    { site: `${OTHER_HOST}/SITES/b%20%C3%A9/` },
    ({ place }) => place.site === '/sites/b é',
  ],
  [
    { site: `${HOST}/sites/a/news` },
    { site: `${OTHER_HOST}/sites/a/old-news` },
    ({ place }) => place.site === '/sites/a' && place.web,
  ],
  [
    { url: 'über/docs/résumé 1.doc' },
    { url: 'old-news/%C3%BCber/docs/RE\u0301SUME\u0301*' },
    ({ place }) => place.web === WEBS[2] && place.path === PATHS[1],
  ],
  [{ user: 'corp\\ann' }, { user: '0#.w|CORP\\Ann' }, ({ user }) => user === 'corp\\ann'],
];

const withoutLoading = ({ trust, ...figures }) => figures;

describeStores('respelled traffic', (fresh, dialect) => {
  it('gives the same figures, views and filters, which equal a plain count', async () => {
    const property = fc.asyncProperty(fc.array(visit, { minLength: 30, maxLength: 60 }), async (random) => {
      const visits = withAnchors(random);
      const plain = await loadHits(
        await FRESH.duckdb(),
        visits.map((each) => hitOf(each, 0, false)),
      );
      const db = await loadHits(
        await fresh(),
        visits.map((each) => hitOf(each, each.style, true)),
      );
      expect(withoutLoading(await figuresOf(db))).toEqual(withoutLoading(await figuresOf(plain)));

      const views = {};
      await onDatabase(db, 'read', async (database) => {
        for (const view of VIEWS) views[view] = await database.rows(`SELECT * FROM ${view}`);
      });
      const exported = await exportsOf(
        plain,
        VIEWS.map((view) => ({ view })),
      );
      for (const [index, view] of VIEWS.entries()) expect(new Set(views[view]), view).toEqual(new Set(exported[index]));
      for (const [view, [column, keyOf]] of Object.entries(KEYS)) {
        const rows = views[view].map(({ hits, page_views, people, ...row }) => [
          row[column],
          { hits, page_views, people },
        ]);
        expect(rows.sort(), view).toEqual(Object.entries(countBy(visits, keyOf)).sort());
      }

      const daily = (spelling) => FILTERS.map((filter) => ({ view: 'DailyUsage', ...filter[spelling] }));
      const filtered = await exportsOf(db, daily(1));
      expect(filtered).toEqual(await exportsOf(plain, daily(0)));
      expect(filtered.map((days) => days.reduce((sum, { hits }) => sum + hits, 0))).toEqual(
        FILTERS.map(([, , isMeant]) => visits.filter(isMeant).length),
      );

      // What a person used so many days ago is idle for no longer, and nor are its web and its site.
      for (const { place, ago } of visits.filter((each) => !isAutomated(each))) {
        const urls = [urlOf(place), urlOf({ ...place, path: '' }), HOST + place.site];
        const idle = views.LastUse.filter(({ url }) => urls.includes(url)).map((row) => row.idle_days);
        expect(idle.length).toBeGreaterThan(1);
        expect(Math.max(...idle)).toBeLessThanOrEqual(ago);
      }
    });
    await fc.assert(property, seeded(dialect === 'mssql' ? 1 : 2));
  });
});
