// The commands that the page shows. Each names the database, so that it works when it is pasted.
import type { Figures } from '../types.js';
import { type Child, el } from './dom.js';
import { SETUP } from './live.js';
import { decodeEscapes } from './search.js';

/** `text` starts with `moss-etl`, and lacks the database. */
export function showCommand(text: string): Child[] {
  return [el('code', `${text} ${SETUP.databaseFlags}`.trim()), SETUP.commandNote && ` (${SETUP.commandNote})`];
}

/** A URL quoted for any shell. Characters that a shell or a filter would interpret become percent-escapes, which filters decode. */
export function shellUrl(url: string): string {
  const escaped = (character: string): string =>
    ({ '!': '%21', '*': '%2A' })[character] ?? encodeURIComponent(character);
  return `"${url.replace(/["$`\\!*\u201c-\u201e\p{Cc}]|%(?=[0-9a-f]{2})/giu, escaped)}"`;
}

/** In double quotes, which every shell reads. A character that would still mean something there becomes a wildcard. */
export function shellLogin(login: string): string {
  return `"${login.replace(/["$`!%\u201c-\u201e\p{Cc}]|\\(?![\p{L}\p{N}_.-])/gu, '*')}"`;
}

/** No filter finds a name that holds a pseudonym, or that lost its middle to keep the page small. */
export function isFilterable({ options }: Figures, name: string): boolean {
  return !name.includes('…') && !(options.anonymize && /person-[0-9a-f]{12}/.test(name));
}

/** The command that gives all the rows of a table, under the page's filters. `site` narrows them. */
export function exportCommand(figures: Figures, view: string, site?: string): string {
  const { options } = figures;
  const days = view !== 'IdleContent';
  // Under --site, the page may hold only a part of a site.
  const narrower = site !== undefined && site.length > (options.site?.length ?? 0) && isFilterable(figures, site);
  const flags = [
    days && options.from && `--from ${options.from}`,
    days && options.to && `--to ${options.to}`,
    narrower
      ? `--site ${shellUrl(site)}`
      : options.site && isFilterable(figures, options.site) && `--site ${shellUrl(decodeEscapes(options.site))}`,
    days && options.includeAutomated && '--include-automated',
    options.anonymize && '--anonymize',
  ];
  return ['moss-etl export --view', view, ...flags].filter(Boolean).join(' ');
}

export function exploreCommand({ options }: Figures): string {
  return `moss-etl explore${options.anonymize ? ' --anonymize' : ''}`;
}
