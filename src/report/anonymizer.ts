import { createHmac, randomBytes } from 'node:crypto';
import type { Database } from '../db/database.js';
import { query } from '../db/sql.js';

/** Where a name stands in a text, and whose it is. */
type Span = { start: number; end: number; owner: string };

const UNSPACED = '[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}]';
/** Names are compared word by word, so that `EXAMPLE\j.smith`, `example_j_smith` and `J Smith` are one. */
const WORD = new RegExp(`${UNSPACED}|\\p{N}+|(?:(?!${UNSPACED})[\\p{L}\\p{M}])+`, 'gu');
const PERSONAL_SITE = /(?<=(?:^|[/\\=])personal[/\\])[^/\\?&#]+/giu;
/** Places that hold a name, even of someone who made no hit. */
const NAME_PLACES = [
  PERSONAL_SITE,
  /(?<=\b(?:accountname|loginname|username)=)[^&#]+/giu,
  /[\p{L}\p{N}._+'-]{1,64}@[\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)+/gu,
];
/** Their accounts are called `system` and the like, which in a URL is just a word. */
const BUILT_IN_DOMAINS = ['sharepoint', 'nt authority'];
/** `%5C`, `%255C` after a second encoding, and the `%u00e9` of JavaScript's `escape`. */
const ESCAPE = /%(?:25)*u([0-9a-f]{4})|(?:%(?:25)*[0-9a-f]{2})(?:%(?:25)*[89ab][0-9a-f]){0,3}/gi;
const REMEMBERED_TEXTS = 50_000;

function lower(text: string): string {
  return text.normalize().replaceAll('İ', 'i').toLowerCase().replaceAll('ς', 'σ');
}

function wordsOf(text: string): string[] {
  return lower(text).match(WORD) ?? [];
}

/** The text without its escapes, and for each of its positions the one in `text`. */
function decode(text: string): { plain: string; positions: number[] } {
  let plain = '';
  const positions: number[] = [];
  let at = 0;
  const copyUpTo = (end: number): void => {
    plain += text.slice(at, end);
    while (at < end) positions.push(at++);
  };
  for (const { 0: escaped, 1: code, index } of text.matchAll(ESCAPE)) {
    copyUpTo(index);
    const bytes = Buffer.from(escaped.replace(/%(?:25(?=[0-9a-f]{2}))*/gi, ''), 'hex');
    const utf8 = code ? String.fromCharCode(Number.parseInt(code, 16)) : bytes.toString();
    const characters = utf8.includes('\ufffd') ? bytes.toString('latin1') : utf8;
    plain += characters;
    positions.push(...Array<number>(characters.length).fill(index));
    at += escaped.length;
  }
  copyUpTo(text.length);
  return { plain, positions: [...positions, text.length] };
}

/** Replaces user names. Its key is random and never leaves the process, so nobody can test a guess against the output. */
export class Anonymizer {
  private readonly key = randomBytes(32);
  /** Each spelling, as words with spaces between, and its owner. */
  private readonly owners = new Map<string, string>();
  /** The spellings' first words, first two words, and so on. */
  private readonly beginnings = new Set<string>();
  private readonly inDomain: RegExp[];
  private readonly remembered = new Map<string, string>();

  constructor(users: string[], siteUrls: string[]) {
    const names = [...new Set(users.map((user) => lower(user.trimEnd())))];
    for (const name of names) this.learn(name, name);
    const domains = new Set<string>();
    const logins = new Map<string, string>();
    for (const name of names) {
      const [, domain, login] = /^(?:.*\|)?(?:(.*)[\\:])?([^@]*)/s.exec(name) as string[];
      if (BUILT_IN_DOMAINS.includes(domain)) continue;
      if (domain) {
        domains.add(domain);
        this.learn(`${domain}\\${login}`, name);
      }
      // A login that two domains have could be either person's.
      logins.set(login, logins.has(login) ? login : name);
    }
    for (const [login, owner] of logins) this.learn(login, owner);
    for (const folder of siteUrls.flatMap((url) => lower(url).match(PERSONAL_SITE) ?? [])) {
      const [domain, ...login] = folder.split('_');
      this.learn(folder, this.ownerOf(folder));
      if (domains.has(domain)) this.learn(login.join('_'), this.ownerOf(folder));
    }
    const anyDomain = [...domains].map((domain) => domain.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')).join('|');
    const account = `(?<![\\p{L}\\p{N}])(?:${anyDomain})(?:\\\\+[\\p{L}\\p{N}._$'-]+|_[\\p{L}\\p{N}_-]+)`;
    this.inDomain = domains.size > 0 ? [new RegExp(account, 'giu')] : [];
  }

  /** Knows every user of the database, also those outside the filters: their names may be in URLs that are inside. */
  static async of(db: Database): Promise<Anonymizer> {
    const users = await db.rows<{ user_key: string }>(query('report-user-names'));
    const sites = await db.rows<{ site_url: string }>('SELECT site_url FROM LoggedSites');
    return new Anonymizer(
      users.map((row) => row.user_key),
      sites.map((row) => row.site_url),
    );
  }

  /** An anonymous hit's empty name stays empty. */
  user(name: string): string {
    return name.trim() === '' ? '' : this.remember(`u${name}`, () => this.pseudonym(lower(name.trimEnd())));
  }

  /** A URL, query string or search term with each name in it replaced. */
  text(text: string): string {
    return this.remember(`t${text}`, () => {
      const spans = this.find(text);
      if (text.includes('%')) {
        const { plain, positions } = decode(text);
        for (const { start, end, owner } of this.find(plain)) {
          spans.unshift({ start: positions[start], end: positions[end], owner });
        }
      }
      let result = '';
      let at = 0;
      for (const { start, end, owner } of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
        if (start >= at) result += text.slice(at, start) + this.pseudonym(owner);
        at = Math.max(at, end);
      }
      return result + text.slice(at);
    });
  }

  private find(text: string): Span[] {
    const spans: Span[] = [...NAME_PLACES, ...this.inDomain].flatMap((place) =>
      [...text.matchAll(place)].map(({ 0: name, index }) => ({
        start: index,
        end: index + name.length,
        owner: this.ownerOf(name),
      })),
    );
    const words = [...text.matchAll(WORD)].map(({ 0: word, index }) => ({
      word: lower(word),
      start: index,
      end: index + word.length,
    }));
    for (const [first, { start }] of words.entries()) {
      let spelling = '';
      for (let last = first; last < words.length; last++) {
        spelling += (last > first ? ' ' : '') + words[last].word;
        if (!this.beginnings.has(spelling)) break;
        const owner = this.owners.get(spelling);
        if (owner !== undefined) spans.push({ start, end: words[last].end, owner });
      }
    }
    return spans;
  }

  private learn(spelling: string, owner: string): void {
    const words = wordsOf(spelling);
    if (words.length === 0 || this.owners.has(words.join(' '))) return;
    this.owners.set(words.join(' '), owner);
    for (let count = 1; count <= words.length; count++) this.beginnings.add(words.slice(0, count).join(' '));
  }

  private ownerOf(name: string): string {
    const spelling = wordsOf(name).join(' ');
    return this.owners.get(spelling) ?? spelling;
  }

  private pseudonym(owner: string): string {
    return `person-${createHmac('sha256', this.key).update(owner).digest('hex').slice(0, 12)}`;
  }

  private remember(text: string, work: () => string): string {
    const result = this.remembered.get(text) ?? work();
    if (this.remembered.size >= REMEMBERED_TEXTS) this.remembered.clear();
    if (text.length <= 1000) this.remembered.set(text, result);
    return result;
  }
}

/** What names pass through on their way out. */
export type Names = Pick<Anonymizer, 'user' | 'text'> & {
  /** For a path or a message, which may name anyone in any way. */
  free(text: string | null): string | null;
};

export async function namesFor(db: Database, anonymize: boolean): Promise<Names> {
  if (!anonymize) return { user: (name) => name, text: (text) => text, free: (text) => text };
  const anonymizer = await Anonymizer.of(db);
  return { user: (name) => anonymizer.user(name), text: (text) => anonymizer.text(text), free: () => null };
}
