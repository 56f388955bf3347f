// Files that people make out of IIS logs, and leave on the share beside them.
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { farm } from '../maintain/support.js';
import { follow } from '../support/advice.js';
import { FRESH } from '../support/stores.js';
import { block, loadedNumbers, putIis, requests } from './support.js';

const days = [0, 1, 2, 3, 4].map((day) => requests(400, day * 86_400));
const fronts = [1, 2, 3].map((front) => requests(30, 1000 * front, { server_ip: `192.0.2.${front}` }));

it.each([
  ['days that are joined', days, days.map((day) => block(day)).join('')],
  [
    'later days that are joined',
    days,
    days
      .slice(2)
      .map((day) => block(day))
      .join(''),
  ],
  ["one user's lines", [days[0]], days[0].filter(({ user }) => user.endsWith('user3'))],
  [
    'front ends that are merged',
    fronts,
    fronts.flat().sort((a, b) => a.path.slice(-7).localeCompare(b.path.slice(-7))),
  ],
])('%s double no request, whichever file comes first', async (_, originals, derived) => {
  for (const derivedFirst of [false, true]) {
    const site = await farm(FRESH.duckdb);
    const steps = [
      () => originals.map((lines, number) => putIis(site.logs, lines, { name: `u_extend${number}.log` })),
      () => putIis(site.logs, derived, { name: 'made.log' }),
    ];
    let result = {};
    for (const step of derivedFirst ? steps.reverse() : steps) {
      step();
      result = await site.load({ iis: true, server: 'WFE1' });
    }
    const numbers = await loadedNumbers(site.db);
    expect([new Set(numbers).size, result.status]).toEqual([numbers.length, 'completed']);
    if (!derivedFirst) expect(numbers.length).toBe(originals.flat().length);
  }
});

it('the load that a message advises reads IIS logs too', async () => {
  const site = await farm(FRESH.duckdb);
  putIis(join(site.logs, 'a'), days[0].slice(100, 300));
  putIis(join(site.logs, 'b'), days[0].slice(50, 350));
  const { said } = await site.load({ iis: true, host: 'portal' });
  await follow(said, 'forget', site.db, '--yes');
  await follow(said, 'load', site.db);
  expect((await loadedNumbers(site.db)).length).toBe(300);
});
