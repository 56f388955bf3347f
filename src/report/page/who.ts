import type { Figures, Share, Top } from '../types.js';
import { exportCommand } from './commands.js';
import { card, el, section, tabs } from './dom.js';
import { entryPanels } from './lists.js';
import { table } from './table.js';
import { counted, percent } from './words.js';

export function whoSection(figures: Figures): HTMLElement {
  const { usage, users, departments, searchTerms, insideReferrers, outsideReferrers } = figures;
  const shares = (top: Top<Share>, title: string): HTMLElement =>
    card(
      `${title}s`,
      table(top, {
        of: `${title.toLowerCase()}s`,
        command: exportCommand(figures, 'AgentUsage'),
        columns: [
          { title, value: (row) => row.name, style: ['name'] },
          { title: 'Hits', value: (row) => row.humanHits, style: ['bar'] },
          {
            title: 'Share',
            unit: '%',
            value: (row) => Math.round((10_000 * row.humanHits) / usage.humanHits) / 100,
            show: (row) => percent(row.humanHits, usage.humanHits),
          },
        ],
      }),
    );
  const anonymous = `${counted(usage.anonymousHits, 'hit')} (${percent(usage.anonymousHits, usage.humanHits)})`;
  return section(
    'who',
    'Who, and from where?',
    `${counted(usage.people, 'person', 'people')} signed in. Anonymous visitors made ${usage.anonymousHits > 0 ? anonymous : 'no hits'}.`,
    tabs(
      'Lists of visitors',
      entryPanels(figures, {
        users,
        ...(departments.total > 0 && { departments }),
        searchTerms,
        insideReferrers,
        outsideReferrers,
      }),
      'who',
    ),
    el('div.pair', shares(figures.browsers, 'Browser'), shares(figures.systems, 'System')),
  );
}
