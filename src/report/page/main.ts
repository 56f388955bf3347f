import type { Figures } from '../types.js';
import { definitionsSection } from './definitions.js';
import { el, set } from './dom.js';
import { idleSection } from './idle.js';
import { summary } from './summary.js';
import { trustSection } from './trust.js';
import { whatSection } from './what.js';
import { whenSection } from './when.js';
import { whoSection } from './who.js';
import { counted, date, dates, daysIn } from './words.js';

const NAVIGATION: Record<string, string> = {
  summary: 'Summary',
  when: 'When',
  what: 'What',
  who: 'Who',
  idle: 'Retire',
  trust: 'Trust',
  definitions: 'Definitions',
};

/** Turns a list that was written as its keys and rows of values back into objects. */
function unpack(_key: string, value: { $?: string[]; rows: unknown[][] } | null): unknown {
  const keys = value?.$;
  return keys ? value.rows.map((row) => Object.fromEntries(keys.map((key, index) => [key, row[index]]))) : value;
}

function masthead({ period, options }: Figures): HTMLElement {
  const asked = [options.from && `from ${date(options.from)}`, options.to && `to ${date(options.to)}`].filter(Boolean);
  const facts = [
    period ? `${dates(period)} (${counted(daysIn(period), 'day')})` : asked.join(' '),
    options.site ?? 'All sites',
    options.anonymize && 'Anonymized',
  ];
  return el('div', el('h1', 'SharePoint usage'), el('p', facts.filter(Boolean).join('  ·  ')));
}

function showReport(figures: Figures): void {
  const { period, days, usage, idle } = figures;
  const sections = [
    summary(figures),
    period && days.length > 0 && whenSection(figures, period),
    usage.humanHits > 0 && whatSection(figures),
    usage.humanHits > 0 && whoSection(figures),
    idle.periods.length > 0 && idleSection(figures),
    trustSection(figures),
    definitionsSection(figures),
  ].filter((each): each is HTMLElement => Boolean(each));
  const links = sections.map(({ id }) => set(el('a', NAVIGATION[id]), { href: `#${id}` }));
  document.body.append(
    el('header.masthead', masthead(figures), set(el('nav', ...links), { 'aria-label': 'Sections' })),
    el('main', ...sections),
    el('footer', `Made on ${date(figures.created)} by moss-etl ${figures.version}, from SharePoint's usage logs.`),
  );
}

showReport(JSON.parse(document.getElementById('figures')?.textContent ?? '', unpack));
