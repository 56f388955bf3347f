// One reading of the database for the explorer: the names of things, and every hit as a few numbers. It is kept from
// request to request, and is good until the database changes.
import { UsageError } from '../../core/errors.js';
import { atNamedPlaces, isNameOfKind, namesOfKind } from '../../store/queries/explore-subjects.js';
import { type DayRange, type HitFilter, matchingUrls } from '../../store/queries/report-hits.js';
import { sql } from '../../store/statement.js';
import { type Names, namesFor } from '../anonymizer.js';
import { type Identities, textKey } from '../identities.js';
import { literal, urlKeys } from '../scope.js';
import type { Subject, SubjectKind } from './types.js';

export interface ExploreOptions {
  /** With one, names are anonymized. Pseudonyms last as long as the key. */
  anonymizingKey?: Buffer;
  includeAutomated: boolean;
}

/** Which hits a request is about. */
export interface Selection extends DayRange {
  subject?: Subject;
}

export class Reading {
  private constructor(
    readonly identities: Identities,
    readonly names: Names,
    readonly options: ExploreOptions,
    /** For each kind that has been opened, the real names behind each anonymized one. */
    private readonly realNames = new Map<SubjectKind, Map<string, string[]>>(),
  ) {}

  static async of(identities: Identities, options: ExploreOptions): Promise<Reading> {
    await identities.keepAllHits();
    await identities.allByDocument();
    await identities.allContent();
    const { anonymizingKey } = options;
    return new Reading(identities, await namesFor(identities, anonymizingKey !== undefined, anonymizingKey), options);
  }

  /** The temporary tables that `work` makes go when it ends. */
  forRequest<T>(work: (reading: Reading) => Promise<T>): Promise<T> {
    return this.identities.briefly((identities) =>
      work(new Reading(identities, this.names, this.options, this.realNames)),
    );
  }

  async filterFor({ from, to, subject }: Selection): Promise<HitFilter> {
    if (!subject) return { from, to };
    const names = await (this.options.anonymizingKey ? this.namesBehind(subject) : this.shownNames(subject));
    if (subject.kind === 'person') return { from, to, userPatterns: [literal(names[0])] };
    const { identities } = this;
    return { from, to, only: atNamedPlaces(identities.tables, await identities.allContent(), subject.kind, names) };
  }

  /** A link may give any name of a thing, in any letter case. A name that something is shown under means that thing alone. */
  private async shownNames({ kind, name }: Subject): Promise<string[]> {
    const { db, tables } = this.identities;
    const content = await this.identities.allContent();
    if ((await db.rows(isNameOfKind(namesOfKind(tables, content, kind), name))).length > 0) return [name];
    if (kind === 'person') return [await textKey(db, 'person_key', name.trim())];
    const wholeNames = (await urlKeys(db, name)).map((key) => `/${literal(key)}/`);
    const found = await db.rows(sql<{ url: string }>`${matchingUrls(tables, content, [wholeNames])}`);
    return [name, ...found.map(({ url }) => url)];
  }

  /** Two URLs that spell one person's name differently are anonymized alike, so there may be several. */
  private async namesBehind({ kind, name }: Subject): Promise<string[]> {
    const { db, tables } = this.identities;
    let behind = this.realNames.get(kind);
    if (!behind) {
      behind = new Map();
      for (const row of await db.rows(namesOfKind(tables, await this.identities.allContent(), kind))) {
        const shown = kind === 'person' ? this.names.user(row.name) : this.names.text(row.name);
        behind.set(shown, [...(behind.get(shown) ?? []), row.name]);
      }
      this.realNames.set(kind, behind);
    }
    const names = behind.get(name) ?? behind.get(name.toLowerCase());
    if (!names) throw new UsageError('Nothing has this name. Pseudonyms change each time that the explorer starts.');
    return names;
  }
}
