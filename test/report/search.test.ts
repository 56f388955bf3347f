import { expect, it } from 'vitest';
import { listSource } from '../../src/report/page/rows.js';
import { searchReadings } from '../../src/report/page/search.js';

const columns = [{ title: 'URL', value: (url) => url }];
const top = (...rows) => ({ rows, total: rows.length });

it.each([
  ['http://portal/docs/a%20b.doc', [], undefined],
  ['"http://portal/sites/hr/docs/a%20b.doc?web=1"', ['http://portal/sites/hr/docs/a b.doc'], false],
  ['https://alias/sites/hr/docs/a b.doc', ['http://portal/sites/hr/docs/a b.doc'], true],
])("a search for %s finds no other site's file, and says when the host differs", async (search, rows, otherHost) => {
  const found = await listSource(top('http://portal/sites/hr/docs/a b.doc'), columns).first(10, { search });
  expect([found.rows, found.otherHost]).toEqual([rows, otherHost]);
});

it('a login after a URL is a word of its own in every reading', () => {
  expect(searchReadings('http://h/a b.doc?x=1 CORP\\Ann')).toEqual(
    ['http://h/a b.doc?x=1', 'http://h/a b.doc', '/a b.doc'].map((url) => [url, 'corp\\ann']),
  );
});

it("the explorer's download has the rows that the database has now", async () => {
  const answers = [top('idle', 'just used'), top('idle')];
  const source = listSource(answers[0], columns, async () => answers.shift());
  await source.first(10, { search: 'used' });
  expect(await (await source.file({ search: '' })).text()).toMatch(/URL\s+idle\s+$/);
});
