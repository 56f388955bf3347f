// What an owner must know before acting on the lists. No note names another site, or anything of the loader.
import { counted } from '../../core/text.js';
import type { PlannedSite } from '../../store/queries/report-plan.js';
import type { Filters } from '../scope.js';

export interface Notes {
  warnings: string[];
  terms: string[];
}

const MEANINGS: Record<string, string> = {
  'never requested': 'the logs hold no request for it at all.',
  idle: 'no person used it in the last 90 days of the logs.',
  'no logs': 'no logs cover it, so nothing is known of its use.',
  'not in the inventory': 'the logs have it, but the list of sites does not. It may have been deleted.',
  active: 'a person used it in the last 90 days of the logs.',
};

export function notesFor(
  sites: PlannedSite[],
  gapWarning: string | null,
  hasDocuments: boolean,
  { from, to }: Filters,
): Notes {
  const verdicts = new Set(sites.map(({ verdict }) => verdict));
  const withCaution = sites.filter(({ caution }) => caution !== null).length;
  const lastDays = [...new Set(sites.flatMap(({ logs_to }) => logs_to ?? []))].sort();
  const period = [from && `from ${from}`, to && `to ${to}`].filter(Boolean).join(' ') || 'in all the logs';
  const warnings = [
    gapWarning ?? (false as const),
    withCaution > 0 &&
      `The plan has a caution for ${counted(withCaution, 'site')}. Read it before you delete anything.`,
    verdicts.has('no logs') &&
      'A site with no logs is in none of the other lists. That does not mean that it is unused.',
  ];
  const terms = [
    lastDays.length > 0 && `The logs end on ${lastDays.join(' or ')}. Later use is not known.`,
    ...[...verdicts].map((verdict) => `"${verdict}": ${MEANINGS[verdict]}`),
    'Content is in use if a person used it in the last 30 days of the logs, and otherwise idle. Crawlers do not count.',
    `The plan counts people and page views in the last 90 days. The other lists count them ${period}.`,
    !hasDocuments && 'No list of documents was imported, so those that nobody ever requested are missing here.',
  ];
  return { warnings: warnings.filter((note) => note !== false), terms: terms.filter((note) => note !== false) };
}
