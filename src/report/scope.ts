// The views, narrowed. A view takes no parameter, so its definition is read from the migration that made it, and the
// filters are put on the hits that it reads. That way the page, the exports and the views can't disagree.
import { addDays, type Day } from '../core/day.js';
import type { Database, ResultSet, Row } from '../store/database.js';
import { viewScriptsOf } from '../store/migrations.js';
import type { MssqlStore } from '../store/mssql/store.js';
import { sqlFile } from '../store/sql.js';

export interface Filters {
  from?: Day;
  to?: Day;
  site?: string;
  user?: string;
  url?: string;
  /** Counts automated hits as people's. */
  includeAutomated?: boolean;
}

export interface LoggedSite {
  site_url: string;
  web_application: string | null;
}

const HIT_SITE = "REPLACE(site_key, '%20', ' ')";
const HIT_URL =
  "REPLACE(CONCAT(site_key, CASE WHEN web_key = '' THEN '' ELSE '/' END, web_key, " +
  "CASE WHEN document_key = '' THEN '' ELSE '/' END, document_key), '%20', ' ')";

const EVERY_HIT_AS_HUMAN = `hit_time, day, weekday, hour, site_key, web_key, document_key, user_key, referrer_key,
  search_key, agent_key, is_asset, hits, automated_hits, hits AS human_hits, hits - is_asset AS page_views,
  CAST(COALESCE(bytes, 0) AS bigint) AS human_bytes, NULLIF(user_key, '') AS person, hit_time AS use_time`;

/** Text as the views fold their keys. The store does it, since no two programs agree on every letter. */
export async function fold(db: Database, text: string): Promise<string> {
  const sql = sqlFile(db.dialect, 'fold-text');
  return (await db.rows<{ folded: string }>(sql, { text }))[0].folded;
}

/** For `LIKE ... ESCAPE '!'`. */
function literal(text: string): string {
  return text.replace(/[!%_[]/g, '!$&');
}

function wildcards(text: string): string {
  return literal(text).replaceAll('*', '%');
}

/** A URL as it was typed, and as it is logged if it was copied from a browser. */
async function spellings(db: Database, typed: string): Promise<string[]> {
  const decoded = typed.replace(/[?#].*/s, '').replace(/(%[0-9a-f]{2})+/gi, (run) => {
    return Buffer.from(run.replaceAll('%', ''), 'hex').toString();
  });
  const keys: string[] = [];
  for (const text of [typed, decoded])
    keys.push(
      await fold(
        db,
        text
          .trim()
          .replace(/^\/+|\/+$/g, '')
          .replaceAll('%20', ' '),
      ),
    );
  return [keys[0], keys[1] || keys[0]];
}

/** The bodies of the views that add hits up. A later migration's wins. */
function definitions(dialect: Database['dialect']): Map<string, string> {
  const views = viewScriptsOf(dialect).flatMap(({ sql }) => [
    ...sql.matchAll(/^CREATE (?:OR REPLACE )?VIEW (?:dbo\.)?([\w.]+) AS\s(.*?);\r?$/gms),
  ]);
  const summing = views.filter(([, , body]) => /\b(ReportHits AS h|internal\.visits AS v)\b/.test(body));
  return new Map(summing.map(([, name, body]) => [name, body]));
}

/** Runs statements as if the database held only the chosen hits. It narrows each view that they name as `FROM x AS`. */
export class Scope {
  private constructor(
    readonly db: Database,
    readonly filters: Filters,
    /** The site collections that `--site` leaves some hits of. */
    readonly sites: LoggedSite[],
    private readonly params: Row,
    private readonly views: Map<string, string>,
  ) {}

  static async of(db: Database, filters: Filters): Promise<Scope> {
    const params: Row = {};
    let sites = await db.rows<LoggedSite>('SELECT site_url, web_application FROM LoggedSites');
    if (filters.site !== undefined) {
      const keys = await spellings(db, filters.site);
      const whole = keys.find((key) => sites.some(({ site_url }) => site_url === key));
      if (whole !== undefined) params.site = whole;
      else [params.below, params.below_too] = keys.map((key) => `${literal(key)}/%`);
      const touches = (site: string): boolean =>
        keys.some((key) => `${site}/`.startsWith(`${key}/`) || key.startsWith(`${site}/`));
      sites = sites.filter(({ site_url }) => (whole === undefined ? touches(site_url) : site_url === whole));
    }
    if (filters.url !== undefined) {
      [params.url, params.url_too] = (await spellings(db, filters.url)).map((key) => `%/${wildcards(key)}/%`);
    }
    if (filters.user !== undefined) params.user_name = `%\\${wildcards(await fold(db, filters.user.trim()))}`;
    return new Scope(db, filters, sites, params, definitions(db.dialect));
  }

  /** The same hits on other days. */
  during(from: Day, to: Day): Scope {
    return new Scope(this.db, { ...this.filters, from, to }, this.sites, this.params, definitions(this.db.dialect));
  }

  /** Adds the hits up once, in a temporary table, for all the views of content and of users. Once for a connection. */
  async keepVisits(): Promise<void> {
    const table = this.db.dialect === 'duckdb' ? 'temp.kept_visits' : '#kept_visits';
    const none = `FROM (${this.views.get('internal.visits')}) AS v WHERE 1 = 0`;
    if (this.db.dialect === 'duckdb') await this.db.run(`CREATE TEMP TABLE kept_visits AS ${none}`);
    // As a script: a temporary table that a statement makes would end with it.
    else await (this.db as MssqlStore).transaction((session) => session.script(`SELECT * INTO ${table} ${none}`));
    await this.db.run(...this.statement(`INSERT INTO ${table} SELECT * FROM internal.visits AS v`));
    this.views.set('internal.visits', `SELECT * FROM ${table}`);
  }

  rows<T>(sql: string, params?: Row): Promise<T[]> {
    return this.db.rows<T>(...this.statement(sql, params));
  }

  select(sql: string): Promise<ResultSet> {
    return this.db.select(...this.statement(sql));
  }

  statement(sql: string, params: Row = {}): [string, Row] {
    const { from, to } = this.filters;
    const days = { ...(from && { first_day: from }), ...(to && { after_day: addDays(to, 1) }) };
    return [this.narrow(sql), { ...this.params, ...days, ...params }];
  }

  private narrow(sql: string): string {
    return sql.replace(/\bFROM (?:dbo\.)?([\w.]+) AS\b/g, (whole, name: string) => {
      const body = this.bodyOf(name);
      return body === undefined ? whole : `FROM (${body}\n) AS`;
    });
  }

  private bodyOf(view: string): string | undefined {
    const { from, to, user, includeAutomated } = this.filters;
    if (view === 'ReportHits') {
      const conditions = [
        from && 'hit_time >= CAST(@first_day AS date)',
        to && 'hit_time < CAST(@after_day AS date)',
        user !== undefined && "CONCAT('\\', user_key) LIKE @user_name ESCAPE '!'",
        ...this.placeConditions(HIT_SITE, HIT_URL),
      ];
      return `SELECT ${includeAutomated ? EVERY_HIT_AS_HUMAN : '*'} FROM ReportHits ${where(conditions)}`;
    }
    // These choose among their rows, never among the hits: what was used outside a filter is not idle.
    if (view === 'LastUse' || view === 'IdleContent') {
      return `SELECT * FROM ${view} ${where(this.placeConditions('site_url', 'url'))}`;
    }
    const body = this.views.get(view);
    return body && this.narrow(body);
  }

  private placeConditions(site: string, url: string): (string | false)[] {
    const either = (text: string, name: string): string =>
      `(${text} LIKE @${name} ESCAPE '!' OR ${text} LIKE @${name}_too ESCAPE '!')`;
    return [
      'site' in this.params && `${site} = @site`,
      'below' in this.params && either(`CONCAT(${url}, '/')`, 'below'),
      'url' in this.params && either(`CONCAT('/', ${url}, '/')`, 'url'),
    ];
  }
}

function where(conditions: (string | false | undefined)[]): string {
  const given = conditions.filter(Boolean);
  return given.length > 0 ? `WHERE ${given.join(' AND ')}` : '';
}
