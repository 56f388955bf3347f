import type { Entry, Figures, Share, Top } from '../types.js';
import { card, el, section, tabs } from './dom.js';
import { entryTable, exportCommand } from './lists.js';
import { table } from './table.js';
import { usersTable } from './what.js';
import { counted, percent } from './words.js';

export function whoSection(figures: Figures): HTMLElement {
  const { usage } = figures;
  const referrers = (top: Top<Entry>, where: string): HTMLElement =>
    entryTable(top, {
      of: `referrers ${where} the farm`,
      title: 'Referrer',
      command: exportCommand(figures, 'ReferrerUsage'),
      measure: 'Page views',
      without: ['Data sent'],
    });
  const searches = entryTable(figures.searchTerms, {
    of: 'search terms',
    title: 'Search term',
    command: exportCommand(figures, 'SearchUsage'),
    measure: 'Hits',
    show: (term) => term.name,
    without: ['Data sent'],
  });
  const shares = (top: Top<Share>, title: string): HTMLElement =>
    card(
      `${title}s`,
      table(top, {
        of: `${title.toLowerCase()}s`,
        command: exportCommand(figures, 'AgentUsage'),
        columns: [
          { title, value: (row) => row.name, style: ['name'] },
          { title: 'Hits', value: (row) => row.humanHits, style: ['bar'] },
          { title: 'Share', value: (row) => row.humanHits, show: (row) => percent(row.humanHits, usage.humanHits) },
        ],
      }),
    );
  const anonymous = `${counted(usage.anonymousHits, 'hit')} (${percent(usage.anonymousHits, usage.humanHits)})`;
  return section(
    'who',
    'Who, and from where?',
    `${counted(usage.people, 'person', 'people')} signed in. Anonymous visitors made ${usage.anonymousHits > 0 ? anonymous : 'no hits'}.`,
    tabs('Lists of visitors', {
      Users: usersTable(figures.users, exportCommand(figures, 'UserUsage')),
      'Search terms': searches,
      'Referrers inside': referrers(figures.insideReferrers, 'inside'),
      'Referrers outside': referrers(figures.outsideReferrers, 'outside'),
    }),
    el('div.pair', shares(figures.browsers, 'Browser'), shares(figures.systems, 'System')),
  );
}
