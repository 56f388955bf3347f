// One reading of the database for the explorer: the names of things, and every hit as a few numbers. It is kept from
// request to request, and is good until the database changes.
import { UsageError } from '../../core/errors.js';
import { atNamedPlaces, namesOfKind } from '../../store/queries/explore-subjects.js';
import type { DayRange, HitFilter } from '../../store/queries/report-hits.js';
import { type Names, namesFor } from '../anonymizer.js';
import type { Identities } from '../identities.js';
import { literal } from '../scope.js';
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
    const names = await this.namesBehind(subject);
    if (subject.kind === 'person') return { from, to, userPatterns: [literal(names[0])] };
    const { identities } = this;
    return { from, to, only: atNamedPlaces(identities.tables, await identities.allContent(), subject.kind, names) };
  }

  /** Two URLs that spell one person's name differently are anonymized alike, so there may be several. */
  private async namesBehind({ kind, name }: Subject): Promise<string[]> {
    if (!this.options.anonymizingKey) return [name];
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
    const names = behind.get(name);
    if (!names) throw new UsageError('Nothing has this name. Pseudonyms change each time that the explorer starts.');
    return names;
  }
}
