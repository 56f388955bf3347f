import { type Spelling, type Sql, verbatim } from '../statement.js';
import type { Connection } from './connection.js';
import { type Parameter, toParameter } from './values.js';

/** The server takes 2,100 parameters, of which the driver needs a few. */
export const MOST_PARAMETERS = 2000;
/** The server compiles the whole text before it runs any of it, so a long one gains nothing. */
const MOST_CHARACTERS = 20_000;

/**
 * Statements of one transaction whose answers nobody needs, kept so that they share a round trip. They run in order, and
 * with XACT_ABORT the first that fails ends the rest.
 */
export class HeldStatements {
  private out: Spelling = { dialect: 'mssql', text: '', params: {} };
  private typed: Record<string, Parameter> = {};
  private typedCount = 0;

  constructor(private readonly connection: Connection) {}

  async add(sql: Sql): Promise<void> {
    const statement = typeof sql === 'string' ? verbatim(sql) : sql;
    await this.makeRoom(Object.keys(statement.spell('mssql').params).length);
    statement.writeTo(this.out);
    this.out.text += '\n;';
  }

  /** For a statement of `count` parameters that have their own types. `place` gives the name of each. */
  async addTyped(count: number, write: (place: (parameter: Parameter) => string) => string): Promise<void> {
    await this.makeRoom(count);
    const text = write((parameter) => {
      this.typed[`v${this.typedCount}`] = parameter;
      return `@v${this.typedCount++}`;
    });
    this.out.text += `${text}\n;`;
  }

  async send(): Promise<void> {
    const { out, typed: parameters, connection } = this;
    if (out.text === '') return;
    this.out = { dialect: 'mssql', text: '', params: {} };
    this.typed = {};
    this.typedCount = 0;
    for (const [name, value] of Object.entries(out.params)) parameters[name] = toParameter(connection.driver, value);
    await connection.run(out.text, parameters);
  }

  private async makeRoom(parameters: number): Promise<void> {
    const { text, params } = this.out;
    const total = Object.keys(params).length + this.typedCount + parameters;
    if (total > MOST_PARAMETERS || text.length > MOST_CHARACTERS) await this.send();
  }
}
