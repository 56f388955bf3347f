// What each logged site, web, path, user, agent, referrer and search stands for, worked out once for a connection.
// Any number of scopes (scope.ts) can then choose hits and add them up. Nothing is stored, so nothing can go stale.
import type { Database } from '../store/database.js';
import { hasIisRows } from '../store/queries/iis.js';
import { importedKinds } from '../store/queries/inventories.js';
import { filteredHits, type HitFilter, numberedHits, requestedContent } from '../store/queries/report-hits.js';
import * as queries from '../store/queries/report-names.js';
import { type KeyFunction, keyOfText } from '../store/queries/report-text.js';
import { tallyByDocument } from '../store/queries/report-usage.js';
import { loggedPaths, RENAMES_FOLLOWED, renames, withRenamedPaths } from '../store/queries/report-web-paths.js';
import { dbo, type Fragment, sql } from '../store/statement.js';
import { TempTables } from './temp-tables.js';

export class Identities {
  private tallyOfAllHits: Fragment | undefined;
  private content: Fragment | undefined;
  private keptHits: Fragment | undefined;

  constructor(
    readonly db: Database,
    readonly tables: queries.NameTables,
    /** Whatever is kept here lasts as long as the identities. */
    readonly temp: TempTables,
    /** 1 for each kind of list that has been imported. */
    readonly imported: typeof importedKinds.result,
  ) {}

  /** Reads all the hits into a temporary table, for when many scopes will follow. */
  async keepAllHits(): Promise<void> {
    if (this.keptHits) return;
    const { tables, temp } = this;
    this.keptHits = await temp.keep('all_hits', numberedHits(tables, {}));
    // These two views read the hits as well.
    if (this.imported.sites) tables.plan = await temp.keep('plan', sql`SELECT * FROM ${tables.plan}`);
    tables.listedDocuments &&= await temp.keep('listed', sql`SELECT * FROM ${tables.listedDocuments}`);
  }

  /** The rows of `numberedHits`, as a query in parentheses. */
  hitsFor(filter: HitFilter): Fragment {
    const { tables, keptHits } = this;
    return sql`(${keptHits ? filteredHits(tables, keptHits, filter) : numberedHits(tables, filter)})`;
  }

  /** The same in a form that is cheap to read many times. */
  async keptHitsFor(filter: HitFilter): Promise<Fragment> {
    return this.keptHits ? this.hitsFor(filter) : this.temp.keep('hits', numberedHits(this.tables, filter));
  }

  /** Gives `work` these identities, and drops what it has kept when it ends. */
  async briefly<T>(work: (identities: Identities) => Promise<T>): Promise<T> {
    const temp = new TempTables(this.db);
    const { tallyOfAllHits, content, keptHits } = this;
    try {
      return await work(
        Object.assign(new Identities(this.db, this.tables, temp, this.imported), { tallyOfAllHits, content, keptHits }),
      );
    } finally {
      await temp.dropAll();
    }
  }

  /** The tally by document of all the hits, which idle content is judged by. `allHits` saves a pass where they are kept. */
  async allByDocument(allHits: Fragment = this.hitsFor({})): Promise<Fragment> {
    this.tallyOfAllHits ??= await this.temp.keep('all_by_document', tallyByDocument(allHits));
    return this.tallyOfAllHits;
  }

  /** Each path that was ever requested in each web. */
  async allContent(): Promise<Fragment> {
    this.content ??= await this.temp.keep(
      'content',
      requestedContent(this.tables, this.tallyOfAllHits ?? this.hitsFor({})),
    );
    return this.content;
  }
}

async function keepWebPaths(temp: TempTables, webSpellings: Fragment): Promise<Fragment> {
  let paths = await temp.keep('web_paths', loggedPaths(webSpellings));
  const known = await temp.keep('renames', renames(paths));
  for (let round = 1; round <= RENAMES_FOLLOWED; round++) {
    paths = await temp.keep(`web_paths_${round}`, withRenamedPaths(paths, known));
  }
  return paths;
}

/** Reads the hits twice, once for the webs and once for the texts. The result lasts as long as the tables of `temp`. */
export async function readIdentities(db: Database, temp: TempTables): Promise<Identities> {
  const [imported] = await db.rows(importedKinds);
  const [iis] = await db.rows(hasIisRows);
  const views: queries.HitViews = iis.found
    ? { loggedHits: sql`internal.logged_hits`, iisUse: sql`internal.iis_use` }
    : { loggedHits: sql`internal.usage_hits` };
  const webSpellings = await temp.keep('web_spellings', queries.webSpellings(views));
  const texts = await temp.keep('texts', queries.distinctTexts(views));
  const tables = {
    ...views,
    webSpellings,
    webs: await temp.keep('webs', queries.webs(webSpellings)),
    webPaths: await keepWebPaths(temp, webSpellings),
    documents: await temp.keep('documents', queries.documents(texts)),
    users: await temp.keep('users', queries.users(texts)),
    agents: await temp.keep('agents', queries.agents(texts)),
    referrers: await temp.keep('referrers', queries.referrers(texts, webSpellings)),
    searches: await temp.keep('searches', queries.searches(texts)),
    people: await temp.keep('people', queries.people(imported.people === 1)),
    hasPeople: imported.people === 1,
    listedDocuments: imported.documents ? sql`internal.listed_documents` : undefined,
    plan: dbo('MigrationPlan'),
  };
  return new Identities(db, tables, temp, imported);
}

/** Keeps the identities for the time that `work` takes. */
export async function withIdentities<T>(db: Database, work: (identities: Identities) => Promise<T>): Promise<T> {
  const temp = new TempTables(db);
  try {
    return await work(await readIdentities(db, temp));
  } finally {
    await temp.dropAll();
  }
}

/** A text as the views compare it. */
export async function textKey(db: Database, name: KeyFunction, text: string): Promise<string> {
  return (await db.rows(keyOfText(name, text)))[0].text_key;
}
