import type { Entry, Figures, SiteDetail } from '../types.js';
import { drawSeries } from './charts.js';
import { button, card, el, openDialog, section, tabs } from './dom.js';
import { address, entryTable, exportCommand, MEASURES } from './lists.js';
import { addDays, counted, dates } from './words.js';

/** The tables that the farm and each site have. */
function contentTables(figures: Figures, lists: Pick<SiteDetail, 'webs' | 'pages' | 'documents'>, site?: string) {
  const [webs, urls] = ['WebUsage', 'DocumentUsage'].map((view) => exportCommand(figures, view, site));
  return {
    Documents: entryTable(lists.documents, {
      of: 'documents',
      title: 'Document',
      command: urls,
      measure: 'Page views',
    }),
    Pages: entryTable(lists.pages, { of: 'pages', title: 'Page', command: urls, measure: 'Page views' }),
    Webs: entryTable(lists.webs, { of: 'webs', title: 'Web', command: webs, measure: 'Page views' }),
  };
}

export function usersTable(users: SiteDetail['users'], command: string): HTMLElement {
  const show = (user: Entry): string => user.name;
  return entryTable(users, { of: 'users', title: 'User', command, measure: 'Page views', show, without: ['People'] });
}

function openSite(figures: Figures, site: Entry): void {
  const { period, trendDays: step, siteDetails, sites, options } = figures;
  const detail = siteDetails[sites.rows.indexOf(site)];
  // Under --site, the page may hold only a part of this site.
  const filter = options.site ?? site.name;
  const narrowest = filter.length > site.name.length ? filter : site.name;
  const tiles = MEASURES.map(({ title, key, format }) =>
    el('div.tile', el('dt', title), el('dd.figure', format(site[key]))),
  );
  const frame = el('div.chart.low');
  const users = usersTable(detail.users, exportCommand(figures, 'SiteUserUsage', narrowest));
  openDialog(
    `Site collection${period ? `, ${dates(period)}` : ''}`,
    site.name,
    el('dl.tiles', ...tiles),
    card(`Page views by ${step === 1 ? 'day' : step === 7 ? 'week' : `${step} days`}`, frame),
    tabs('Lists of this site', { ...contentTables(figures, detail, narrowest), Users: users }),
  );
  if (!period) return;
  const from = addDays(period.to, 1 - detail.trend.length * step);
  drawSeries(frame, { label: 'Page views', from, step, values: detail.trend, missingDays: figures.missingDays });
}

export function whatSection(figures: Figures): HTMLElement {
  const { sites, webs, pages, documents } = figures;
  const siteTable = entryTable(sites, {
    of: 'site collections',
    title: 'Site collection',
    command: exportCommand(figures, 'SiteUsage'),
    measure: 'Page views',
    show: (site) => button('.link', address(site.name), () => openSite(figures, site)),
  });
  const used = `${counted(documents.total, 'document')} and ${counted(pages.total, 'page')}`;
  const places = `${counted(webs.total, 'web')} of ${counted(sites.total, 'site collection')}`;
  return section(
    'what',
    'What is used?',
    `People used ${used} in ${places}. Choose a site collection to see its own figures.`,
    tabs('Lists of content', { 'Site collections': siteTable, ...contentTables(figures, figures) }),
  );
}
