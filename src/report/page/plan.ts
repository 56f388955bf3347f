import type { Figures, Plan, PlanEntry } from '../types.js';
import { exportCommand } from './commands.js';
import { card, el, section } from './dom.js';
import { address } from './lists.js';
import { ask } from './live.js';
import { linkToOpen } from './route.js';
import { type Column, table } from './table.js';
import { counted, date, number, size } from './words.js';

/** So that a site shows the same number of MB as in SharePoint's own list. */
const MEGABYTE = 1e6;

const PLAN_COLUMNS: Column<PlanEntry>[] = [
  {
    title: 'Site collection',
    value: (row) => row.name,
    show: ({ name, lastUse }) => (lastUse ? linkToOpen('site', name, address(name)) : address(name)),
    style: ['name'],
  },
  {
    title: 'Verdict',
    value: ({ verdict, caution }) => (caution ? `${verdict}, but ${caution}` : verdict),
    style: ['text'],
  },
  { title: 'Owner', value: ({ owner, ownerName }) => (ownerName ? `${ownerName} (${owner})` : owner), style: ['text'] },
  {
    title: 'Size',
    value: (row) => row.sizeMb,
    unit: 'MB',
    show: ({ sizeMb }) => (sizeMb === null ? '–' : size(sizeMb * MEGABYTE)),
  },
  { title: 'People', value: (row) => row.people },
  { title: 'Page views', value: (row) => row.pageViews, style: ['minor'] },
  { title: 'Last use', value: (row) => row.lastUse, show: ({ lastUse }) => (lastUse ? date(lastUse) : '–') },
];

export function planSection(figures: Figures, { verdicts, warning, sites }: Plan): HTMLElement {
  const shares = verdicts.flatMap(({ verdict, sites: count, sizeMb }, index) => [
    index > 0 && ', ',
    el('b', `${number(count)} ${verdict === 'no logs' ? 'with no logs' : verdict}`),
    sizeMb > 0 && ` (${size(sizeMb * MEGABYTE)})`,
  ]);
  const cautions = verdicts.reduce((sum, verdict) => sum + verdict.cautions, 0);
  const list = table(sites, {
    of: 'planned sites',
    key: 'plan.sites',
    columns: PLAN_COLUMNS,
    command: exportCommand(figures, 'MigrationPlan'),
    whole: () => ask('plan'),
  });
  return section(
    'plan',
    'What is the plan?',
    el('span', counted(sites.total, 'site collection'), sites.total > 0 && ': ', ...shares, '.'),
    warning && el('p.warn', warning),
    cautions > 0 &&
      el('p.warn', `The verdict has a caution for ${counted(cautions, 'site')}. Read it before you delete anything.`),
    card('Site collections', list),
    el(
      'p.note',
      "Verdicts, people and page views are for the last 90 days of each web application's logs, whatever the period of this report. ",
      'Nothing is known of the use of a site with no logs.',
    ),
  );
}
