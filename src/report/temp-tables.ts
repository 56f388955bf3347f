import type { Database } from '../store/database.js';
import type { MssqlStore } from '../store/mssql/store.js';
import { type Fragment, sql, verbatim } from '../store/statement.js';

let created = 0;

/** Results that are kept on one connection, to be read several times. A read-only connection can make them too. */
export class TempTables {
  private readonly names: string[] = [];

  constructor(private readonly db: Database) {}

  /** Runs the query, and gives the name of the table that holds its rows. */
  async keep(purpose: string, query: Fragment): Promise<Fragment> {
    const name = `${this.db.dialect === 'mssql' ? '#' : ''}report_${purpose}_${++created}`;
    if (this.db.dialect === 'mssql') await this.fillOnSqlServer(name, query);
    else await this.db.run(sql`CREATE TEMP TABLE ${verbatim(name)} AS ${query}`);
    this.names.push(name);
    return verbatim(name);
  }

  /** Never throws: the tables also end with the connection, and a failure here would hide the one that led to it. */
  async dropAll(): Promise<void> {
    const drops = this.names.splice(0).map((name) => `DROP TABLE ${name};`);
    if (drops.length > 0) await this.db.run(verbatim(drops.join('\n'))).catch(() => undefined);
  }

  /**
   * A temporary table that a statement with parameters creates ends with that statement, and a script takes no parameters.
   * So where the query has some, a script creates the table empty, with variables in their place, and a statement fills it.
   */
  private async fillOnSqlServer(name: string, query: Fragment): Promise<void> {
    const { text, params } = query.spell('mssql');
    const variables = Object.keys(params).map((parameter) => `DECLARE @${parameter} nvarchar(4000);\n`);
    const script = `${variables.join('')}SELECT ${variables.length > 0 ? 'TOP (0) ' : ''}* INTO ${name} FROM (${text}) AS kept`;
    await (this.db as MssqlStore).transaction((session) => session.script(script));
    if (variables.length > 0) await this.db.run(sql`INSERT INTO ${verbatim(name)} ${query}`);
  }
}
