import { expect, it } from 'vitest';
import { inProcess } from '../support/in-process.js';
import { describeStores, select } from '../support/stores.js';
import { CRAWLER, daysAgo, exportsOf, figuresOf, guidOf, loadHits, namesIn, SITES } from './support.js';

const EXTRANET = 'https://extranet.example.com/sites';
const times = (count, hit) => Array(count).fill(hit);
const hitsByName = ({ rows }) => Object.fromEntries(rows.map(({ name, hits }) => [name.replace(SITES, ''), hits]));

describeStores('one thing under many names', (fresh) => {
  it('is one site, page and person, and only pages and documents give page views', async () => {
    const id = guidOf('kiln');
    const salaries = (host, reader) => ({
      id,
      webapp: `${host}/kiln`,
      url: 'docs/salaries.xls',
      user: `x\\r${reader}`,
    });
    const at = (site, hits) => hits.map((hit) => ({ webapp: `${SITES}/${site}`, url: 'default.aspx', ...hit }));
    const paths = (...urls) => urls.map((url) => ({ url }));
    const explorer = 'Mozilla/4.0 (compatible; MSIE 7.0; Windows NT 5.1';
    const db = await loadHits(await fresh(), [
      ...[SITES, SITES, SITES, EXTRANET, EXTRANET].map(salaries),
      // The crawler's host is not the one that people use most.
      ...times(4, { ...salaries(EXTRANET, 0), ...CRAWLER }),
      ...at(
        'escapes',
        paths('price_list.aspx', 'price%5Flist.aspx', 'größen.aspx', 'gr%C3%B6%C3%9Fen.aspx', 'GRO\u0308ßEN.aspx'),
      ),
      ...at(
        'claims',
        ['CORP\\jo', 'i:0#.w|corp\\jo', '0#.w|Corp\\Jo', 'other\\jo', 'i:0#.w|sharepoint\\system'].map((user) => ({
          user,
        })),
      ),
      ...at(
        'calls',
        paths('default.aspx', '_vti_bin/owssvr.dll', '_vti_bin/lists.asmx', 'WebResource.axd', '_api/web', 'a.woff2'),
      ),
      ...at('calls', [
        { url: 'atlas.pdf' },
        ...times(10, { url: 'atlas.pdf', status: 206 }),
        ...times(2, { url: 'b.doc' }),
      ]),
      ...at('agents', [{ useragent: `${explorer})`, command: ' Annual   Report' }]),
      ...at('agents', [{ useragent: `${explorer}; Trident/4.0)`, command: 'annual report ' }]),
    ]);
    const figures = await figuresOf(db);
    const site = (name) => {
      const index = namesIn(figures.sites).indexOf(`${SITES}/${name}`);
      return { ...figures.sites.rows[index], ...figures.siteDetails[index] };
    };
    expect(figures.sites.total).toBe(5);
    expect(site('kiln')).toMatchObject({
      people: 5,
      documents: { rows: [{ name: `${SITES}/kiln/docs/salaries.xls`, people: 5 }] },
    });
    expect(hitsByName(site('escapes').pages)).toEqual({ '/escapes/größen.aspx': 3, '/escapes/price_list.aspx': 2 });
    expect(hitsByName(site('claims').users)).toEqual({ 'corp\\jo': 3, 'other\\jo': 1 });
    expect(site('calls')).toMatchObject({ hits: 19, pageViews: 4, pages: { total: 1 } });
    expect(namesIn(site('calls').documents)).toEqual([`${SITES}/calls/b.doc`, `${SITES}/calls/atlas.pdf`]);
    expect(namesIn(figures.browsers)).toEqual(['Internet Explorer 7', 'Internet Explorer 8']);
    expect(hitsByName(figures.searchTerms)).toEqual({ 'annual report': 2 });
    expect(await select(db, "SELECT COUNT(*) AS n FROM DocumentUsage WHERE kind = 'service'")).toEqual([{ n: 4 }]);

    const url = `${EXTRANET}/kiln/docs/salaries.xls`;
    const readers = await inProcess(['export', '--db', db, '--view', 'UserUsage', '--url', url, '--format', 'json']);
    expect(JSON.parse(readers.stdout)).toHaveLength(5);
    expect(readers.stderr).toContain(`--url matches 2 names: ${SITES}/kiln/docs/salaries.xls, ${url}.`);
    const said = [];
    const [jo, hidden] = await exportsOf(db, [
      { user: 'i:0#.w|CORP\\jo', onMatches: (sentence) => said.push(sentence) },
      { user: 'corp\\jo', anonymize: true },
    ]);
    expect(jo.map((hit) => hit.user_name)).toEqual(['CORP\\jo', 'i:0#.w|corp\\jo', '0#.w|Corp\\Jo']);
    expect(said).toEqual(['--user matches 3 names: 0#.w|corp\\jo, corp\\jo, i:0#.w|corp\\jo.']);
    expect(new Set(hidden.map((hit) => hit.user_name)).size).toBe(1);
  });

  it('follows restores and renames, keeps apart what lives side by side, and changes with the hits', async () => {
    const site = (name, guid, ago) => ({ webapp: `${SITES}/${name}`, id: guidOf(guid), day: daysAgo(ago) });
    const web = (path, guid, ago) => ({ sitecollection: path, webid: guidOf(guid), day: daysAgo(ago) });
    const db = await loadHits(await fresh(), [
      // Restored and moved in turn, five times.
      ...[0, 1, 2, 3, 4].flatMap((n) => [
        site(`move${n}`, `m${n}`, 20 - 2 * n),
        site(`move${n + 1}`, `m${n}`, 19 - 2 * n),
      ]),
      // A copy keeps the GUIDs of its webs.
      { ...site('team-copy', 'copy', 5), ...web('projects', 'old', 5) },
      web('projects', 'old', 50),
      web('projects-old', 'old', 40),
      web('projects', 'new', 41),
      web('projects', 'restored', 3),
      web('wiki', 'wiki', 50),
      { ...web('handbook', 'wiki', 0), referral: `${SITES}/team/WIKI/a%2Edoc?x=1` },
      // Moved to a host of its own, it must not be shown as the root of the host that people used most.
      ...times(3, site('hr', 'hr', 9)),
      { ...site('hr', 'hr', 8), webapp: 'http://hr.example.com' },
    ]);
    const figures = await figuresOf(db);
    expect(hitsByName(figures.sites)).toEqual({
      '/move5': 10,
      '/team': 6,
      '/team-copy': 1,
      'http://hr.example.com': 4,
    });
    expect(hitsByName(figures.webs)).toEqual({
      '/move5': 10,
      '/team-copy/projects': 1,
      '/team/projects-old': 2,
      '/team/projects': 2,
      '/team/handbook': 2,
      'http://hr.example.com': 4,
    });
    expect(namesIn(figures.insideReferrers)).toEqual([`${SITES}/team/handbook/a.doc`]);
    expect(await select(db, 'SELECT referrer FROM ReferrerUsage')).toEqual([
      { referrer: `${SITES}/team/handbook/a.doc` },
    ]);
    expect(await select(db, 'SELECT kind, url FROM IdleContent ORDER BY url')).toEqual([
      { kind: 'web', url: `${SITES}/team/projects-old` },
      { kind: 'document', url: `${SITES}/team/projects-old/a.doc` },
    ]);
    const found = await exportsOf(db, [
      { site: `${SITES}/move2` },
      { site: `${SITES}/team/wiki` },
      { url: 'wiki/a.doc' },
    ]);
    expect(found.map((hits) => hits.length)).toEqual([10, 2, 2]);

    const [{ file_id }] = await select(db, "SELECT file_id FROM Hits WHERE web = 'handbook'");
    expect((await inProcess(['forget', String(file_id), '--db', db, '--yes'])).status).toBe(0);
    expect(await select(db, "SELECT hits FROM WebUsage WHERE web_url LIKE '%/wiki'")).toEqual([{ hits: 1 }]);
  });
});
