import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Figures as Report } from '../dist/report/types.js';
import type { Comparison } from './comparisons.js';
import type { Side } from './measure.js';
import { MOSS_ETL, rival } from './sides.js';

/** Each side is one request to a running explorer, for the busiest thing of its kind. */
export async function exploring(db: string): Promise<Comparison> {
  const server = spawn(process.execPath, [MOSS_ETL, 'explore', '--db', db, '--no-open', '--quiet'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const address = String((await once(server.stdout, 'data'))[0]).trim();
  const { sites, documents, users, period } = (await (await fetch(`${address}figures`)).json()) as Report;
  const [site, document, person] = [
    { kind: 'site', name: sites.rows[0].name },
    { kind: 'document', name: documents.rows[0].name },
    { kind: 'person', name: users.rows[0].name },
  ];
  const view = (label: string, path: string, query: Record<string, string>, expect = '"rows":[{'): Side =>
    rival(`Explorer: ${label}`, 'fetch', [`${address}${path}?${new URLSearchParams(query)}`], expect);
  const count = '10';
  return {
    sides: [
      rival('One GROUP BY of ten million hits, by document and user', 'group-by', [db], '10000000'),
      view('a document', 'detail', document),
      view('a person', 'detail', person),
      view('the page, for all days', 'figures', {}, '"totals":{"hits":10000000,'),
      view('the page, for its last year', 'figures', { from: `${period?.to.slice(0, 4)}-01-01` }),
      view('a site collection', 'detail', site),
      view('every document, to search and sort', 'list', { list: 'documents' }),
      view('every referrer', 'list', { list: 'insideReferrers' }),
      view("a document's single hits", 'hits', { ...document, count }),
      view("a site's hits, searched", 'hits', { ...site, count, search: JSON.stringify([[person.name]]) }),
      view("a site's hits, sorted by URL", 'hits', { ...site, count, sort: 'full_url' }),
    ],
    targets: ([groupBy, ofDocument, ofPerson, ...others]) => [
      ['Explorer: a document or a person, seconds', Math.max(ofDocument.median, ofPerson.median), 'at most 1'],
      [
        'Explorer: the slowest other view against one GROUP BY',
        Math.max(...others.map(({ median }) => median)) / groupBy.median,
        'at most 1.5',
      ],
    ],
    async after() {
      server.kill();
      await once(server, 'exit');
    },
  };
}
