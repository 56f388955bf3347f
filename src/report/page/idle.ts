import type { Figures, Idle, IdleItem, IdlePeriod } from '../types.js';
import { type Child, choices, el, section, tabs } from './dom.js';
import { address, exportCommand } from './lists.js';
import { type Column, table } from './table.js';
import { counted, date, dates, number } from './words.js';

export const TOO_SHORT = 'The logs cover fewer than 30 days, which is too few to call anything idle.';

/** 90 days, where the logs are that long. */
export function defaultIdlePeriod({ periods }: Idle): number {
  const usual = periods.findIndex(({ days }) => days === 90);
  return Math.max(0, usual);
}

export function idleSentence(idle: Idle, { days, sites, documents }: IdlePeriod): Child[] {
  const when = days ? `for ${days} days or more` : 'on any day of the logs';
  const what = [el('b', `${number(sites)} of ${counted(idle.knownSites, 'site')}`), ' and '];
  return [
    ...what,
    el('b', `${number(documents)} of ${counted(idle.knownDocuments, 'document')}`),
    ` had no use by people ${when}.`,
  ];
}

function idleTable(figures: Figures, kind: 'sites' | 'documents', period: IdlePeriod): HTMLElement {
  const { days } = period;
  const rows = figures.idle[kind].filter((item) => (days ? item.idleDays >= days : item.lastUse === null));
  const columns: Column<IdleItem>[] = [
    {
      title: kind === 'sites' ? 'Site collection' : 'Document',
      value: (row) => row.name,
      show: (row) => address(row.name),
      style: ['name'],
    },
    {
      title: 'Days idle',
      value: (row) => row.idleDays,
      show: (row) => `${number(row.idleDays)}${row.lastUse ? '' : '+'}`,
    },
    {
      title: 'Last use',
      value: (row) => row.lastUse,
      show: (row) => (row.lastUse ? date(row.lastUse) : 'none in the logs'),
    },
    { title: 'First seen', value: (row) => row.firstHit, show: (row) => date(row.firstHit), style: ['minor'] },
    { title: 'Automated hits', value: (row) => row.automatedHits, style: ['minor'] },
  ];
  const command = exportCommand(figures, 'IdleContent');
  const listed = rows.slice(0, 1000);
  const list = table({ total: period[kind], rows: listed }, { of: `idle ${kind}`, columns, command });
  if (days && period[kind] > listed.length) {
    const least = counted(Math.min(...listed.map((item) => item.idleDays)), 'day');
    list.append(
      el('p.note', `It lists those idle longest, ${least} or more, so a shorter period adds only to the count.`),
    );
  }
  return list;
}

export function idleSection(figures: Figures): HTMLElement {
  const { idle, trust, options } = figures;
  const lead = el('span');
  const [sites, documents] = [el('div'), el('div')];
  const show = (index: number): void => {
    const period = idle.periods[index];
    lead.replaceChildren(el('span', ...idleSentence(idle, period)));
    sites.replaceChildren(idleTable(figures, 'sites', period));
    documents.replaceChildren(idleTable(figures, 'documents', period));
  };
  const names = idle.periods.map(({ days }) => (days ? `${days} days` : 'All the logs'));
  const spans = idle.spans.length <= 3 ? ` (${idle.spans.map(dates).join('; ')})` : '';
  const cautions = [
    idle.periods.length === 1 && TOO_SHORT,
    trust.incompleteDaysEver > 0 &&
      `Gaps between a web application's own first and last log cover ${counted(trust.incompleteDaysEver, 'day')}, and use in a gap can't be seen. Days after its last log are not counted, as gaps or as idle.`,
    trust.prunedHits > 0 &&
      `${counted(trust.prunedHits, 'older hit')} were pruned. What shows no use may have been used then.`,
  ];
  return section(
    'idle',
    'What can be retired?',
    lead,
    el('div.period', 'Not used in', choices('Idle period', names, show, defaultIdlePeriod(idle))),
    ...cautions.map((text) => text && el('p.warn', text)),
    tabs('Lists of idle content', { 'Idle sites': sites, 'Idle documents': documents }),
    el(
      'p.note',
      `Days are counted back from the last day of each web application's own logs${spans}`,
      options.from || options.to ? ', whatever the period of this report. ' : '. ',
      'Anonymous use is use. What nobody ever requested, not even a crawler, is in no log and so not in these lists.',
    ),
  );
}
