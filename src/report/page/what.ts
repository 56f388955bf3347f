import type { Figures } from '../types.js';
import { section, tabs } from './dom.js';
import { entryPanels } from './lists.js';
import { counted } from './words.js';

export function whatSection(figures: Figures): HTMLElement {
  const { sites, webs, pages, documents } = figures;
  const used = `${counted(documents.total, 'document')} and ${counted(pages.total, 'page')}`;
  const places = `${counted(webs.total, 'web')} of ${counted(sites.total, 'site collection')}`;
  return section(
    'what',
    'What is used?',
    `People used ${used} in ${places}. Choose one to see its own figures.`,
    tabs('Lists of content', entryPanels(figures, { sites, documents, pages, webs }), 'what'),
  );
}
