// The hits that a user's filters choose. A filter may give any name of a thing, and finds the hits under all of them.
import type { Day } from '../core/day.js';
import { counted } from '../core/text.js';
import type { Database } from '../store/database.js';
import {
  contentAt,
  type HitFilter,
  inChosenWebs,
  inWebsKnownAs,
  type MatchedNames,
  matchedContent,
  matchedLogins,
  matchedSites,
  matchedWebs,
  matchingUrls,
  sitesLoggedAs,
} from '../store/queries/report-hits.js';
import { type LoggedSite, loggedSites } from '../store/queries/report-names.js';
import {
  hitsOnDays,
  tallyByDay,
  tallyByDocument,
  tallyByWeb,
  tallyOnDays,
  type UsageSource,
} from '../store/queries/report-usage.js';
import { type Fragment, sql } from '../store/statement.js';
import type { Names } from './anonymizer.js';
import { type Identities, textKey } from './identities.js';
import { doubtfulLogins, spellingsOfLogin } from './logins.js';

/** As the user typed them. */
export interface Filters {
  from?: Day;
  to?: Day;
  site?: string;
  user?: string;
  url?: string;
  /** One web, without those below it. */
  web?: string;
  /** Counts automated hits as people's. */
  includeAutomated?: boolean;
}

/** For `LIKE ... ESCAPE '!'`. */
export function literal(text: string): string {
  return text.replace(/[!%_[]/g, '!$&');
}

export function wildcards(text: string): string {
  return literal(text).replaceAll('*', '%');
}

/** Stands for a typed `*` while a URL is decoded, so that `%2A` stays a plain star. It is a private-use character. */
const ANY_TEXT = '\ue000';

/** A URL's key without its scheme's default port and with it, since either may have been logged. */
function portSpellings(key: string): string[] {
  const [, scheme, host, port, path = ''] = /^(?:(https?):\/\/)?(\[[^/]*\]|[^/:]+)(?::(\d+))?(\/.*)?$/s.exec(key) ?? [];
  const defaults = Object.entries({ http: '80', https: '443' }).filter(([name, number]) =>
    scheme ? scheme === name && (port ?? number) === number : port === number,
  );
  return [
    ...defaults.flatMap(([name, number]) => [`${name}://${host}${path}`, `${name}://${host}:${number}${path}`]),
    key,
  ];
}

/**
 * The keys that a typed URL may mean. One that was copied from a browser has escapes and perhaps a query string. One
 * that was copied from a report is decoded already, and a `%`, `?` or `#` in it belongs to the name.
 */
export async function urlKeys(db: Database, typed: string): Promise<string[]> {
  const url = typed.trim();
  const keys: string[] = [];
  for (const text of new Set([url, url.replace(/(?<=.)[?#].*/s, ''), url.replaceAll('%', '%25')])) {
    keys.push(...portSpellings(await textKey(db, 'path_key', text)));
  }
  return [...new Set(keys)];
}

const loginKey = (db: Database, typed: string): Promise<string> => textKey(db, 'person_key', typed.trim());

export class Scope {
  readonly db: Database;
  /** For the queries of report-usage.ts. Each reads the database's hits, until `keepHits` is called. */
  usage: UsageSource;
  /** The same, but its `byDay` reaches back to the day that `keepHits` was given. */
  withEarlierDays: UsageSource;

  private constructor(
    readonly identities: Identities,
    readonly filters: Filters,
    readonly chosen: HitFilter,
  ) {
    this.db = identities.db;
    const hits = identities.hitsFor(chosen);
    const byDocument = sql`(${tallyByDocument(hits)})`;
    this.usage = {
      tables: identities.tables,
      hits,
      byDocument,
      byWeb: sql`(${tallyByWeb(byDocument)})`,
      byDay: sql`(${tallyByDay(hits)})`,
      includeAutomated: filters.includeAutomated ?? false,
    };
    this.withEarlierDays = this.usage;
  }

  static async of(identities: Identities, filters: Filters): Promise<Scope> {
    const { db, tables, temp } = identities;
    const chosen: HitFilter = { from: filters.from, to: filters.to };
    const requirements: string[][] = [];
    if (filters.site !== undefined) {
      const keys = await urlKeys(db, filters.site);
      for (const key of keys) if ((await db.rows(sitesLoggedAs(tables, key))).length > 0) chosen.site ??= key;
      if (chosen.site === undefined) requirements.push(keys.map((key) => `/${literal(key)}/%`));
    }
    if (filters.url !== undefined) {
      const keys = await urlKeys(db, filters.url.replaceAll('*', ANY_TEXT));
      requirements.push(keys.map((key) => `%/${literal(key).replaceAll(ANY_TEXT, '%')}/%`));
    }
    if (requirements.length > 0) {
      const content = await identities.allContent();
      const urls = await temp.keep('urls', matchingUrls(tables, content, requirements));
      chosen.matched = { urls, content: await temp.keep('chosen', contentAt(content, urls)), requirements };
    }
    if (filters.web !== undefined) chosen.only = inWebsKnownAs(tables, await urlKeys(db, filters.web));
    if (filters.user !== undefined) {
      chosen.userPatterns = spellingsOfLogin(await loginKey(db, filters.user)).map(wildcards);
    }
    return new Scope(identities, filters, chosen);
  }

  /**
   * Reads the chosen hits once, into temporary tables, for when many figures are wanted. `earlierDay` is where a
   * comparison begins, which may be before the filters' first day.
   */
  async keepHits(earlierDay?: Day): Promise<void> {
    const { temp } = this.identities;
    const { from } = this.chosen;
    const keptFrom = from && earlierDay && earlierDay < from ? earlierDay : from;
    const kept = await this.identities.keptHitsFor({ ...this.chosen, from: keptFrom });
    const hits = keptFrom === from ? kept : hitsOnDays(kept, { from });
    const byDocument: Fragment = Object.values(this.chosen).every((part) => part === undefined)
      ? await this.identities.allByDocument(hits)
      : await temp.keep('by_document', tallyByDocument(hits));
    const byWeb = await temp.keep('by_web', tallyByWeb(byDocument));
    const byDay = await temp.keep('by_day', tallyByDay(kept));
    this.withEarlierDays = { ...this.usage, hits, byDocument, byWeb, byDay };
    this.usage = { ...this.withEarlierDays, byDay: tallyOnDays(byDay, { from }) };
  }

  /** The site collections that `--site` and `--url` leave some hits of, on any day. */
  sites(): Promise<LoggedSite[]> {
    const { tables } = this.identities;
    return this.db.rows(loggedSites(tables, inChosenWebs(tables, this.chosen)));
  }

  /** A sentence for each filter that finds hits under more than one name, and one for the logins that `--user` may have missed. */
  async describeMatches(names: Names): Promise<string[]> {
    const { tables } = this.identities;
    const { site, matched, userPatterns } = this.chosen;
    const lists: [flag: keyof Filters, query: MatchedNames, show: (name: string) => string][] = [];
    if (site !== undefined) lists.push(['site', matchedSites(tables, { site }), names.text]);
    else if (this.filters.site !== undefined) lists.push(['site', matchedWebs(tables, this.chosen), names.text]);
    if (matched && this.filters.url !== undefined) {
      lists.push(['url', matchedContent(tables, matched.content, this.chosen), names.text]);
    }
    if (userPatterns !== undefined) lists.push(['user', matchedLogins(tables, userPatterns), names.user]);

    const sentences: string[] = [];
    for (const [flag, query, show] of lists) {
      const rows = await this.db.rows(query);
      if (rows.length > 1)
        sentences.push(`--${flag} matches ${counted(rows[0].total, 'name')}: ${listed(rows, show)}.`);
    }
    const { user } = this.filters;
    if (user !== undefined && !user.includes('*')) {
      const { any, except } = doubtfulLogins(await loginKey(this.db, user));
      const rows = await this.db.rows(matchedLogins(tables, any.map(wildcards), except.map(wildcards)));
      if (rows.length > 0) {
        sentences.push(
          `--user leaves out ${listed(rows, names.user)}, with the same account name. To get all, give only that name.`,
        );
      }
    }
    return sentences;
  }
}

function listed(rows: { name: string; total: number }[], show: (name: string) => string): string {
  const others = rows[0].total - rows.length;
  return rows.map(({ name }) => show(name)).join(', ') + (others > 0 ? ` and ${counted(others, 'other')}` : '');
}
