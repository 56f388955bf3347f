// SQL as a value. A statement carries its parameters and its row type, and is spelled for a store only when it is sent.

import type { Row, Value } from '../model/table.js';
import type { Dialect } from './database.js';

type Writer = (out: Spelling) => void;

/** A statement as one store takes it. The text names its parameters `$p0` on DuckDB and `@p0` on SQL Server. */
export interface Spelling {
  readonly dialect: Dialect;
  text: string;
  params: Row;
  readonly literalOf?: LiteralOf;
}

/** Gives the SQL for a value that needs no parameter. */
type LiteralOf = (value: Value) => string | undefined;

/** A whole statement, or a part to put into one. `Result` is the type of the rows that it gives. */
export class Statement<Result = Row> {
  /** Only for the type checker. */
  declare readonly result: Result;

  constructor(readonly writeTo: Writer) {}

  spell(dialect: Dialect, literalOf?: LiteralOf): Spelling {
    const out = { dialect, text: '', params: {}, literalOf };
    this.writeTo(out);
    return out;
  }
}

/** What a store runs. A string is SQL of our own that has no parameters, such as a script. */
export type Sql<Result = unknown> = Statement<Result> | string;

export function spell(statement: Sql, dialect: Dialect, literalOf?: LiteralOf): Spelling {
  return (typeof statement === 'string' ? verbatim(statement) : statement).spell(dialect, literalOf);
}

export type Fragment = Statement<unknown>;

/**
 * The tag of an SQL template. Each `${value}` is sent as data, never as SQL, and each `${statement}` becomes part of the text:
 *
 *     const logsOfDay = (day: Day): Statement<Log> => sql`SELECT * FROM internal.logs WHERE day = ${day}`;
 */
export function sql<Result = Row>(text: TemplateStringsArray, ...values: (Value | Fragment)[]): Statement<Result> {
  return new Statement((out) => {
    out.text += text[0];
    values.forEach((value, index) => {
      if (value instanceof Statement) value.writeTo(out);
      else writeValue(out, value);
      out.text += text[index + 1];
    });
  });
}

function writeValue(out: Spelling, value: Value): void {
  const literal = out.literalOf?.(value);
  out.text += literal ?? addParameter(out, value);
}

function addParameter(out: Spelling, value: Value): string {
  const name = `p${Object.keys(out.params).length}`;
  out.params[name] = value;
  return (out.dialect === 'duckdb' ? '$' : '@') + name;
}

/** Text of our own, such as a column's name, as part of a statement. Never pass a user's text. */
export function verbatim<Result = Row>(text: string): Statement<Result> {
  return new Statement((out) => {
    out.text += text;
  });
}

/** For what the two stores spell differently. */
export function byDialect<Result = Row>(forms: Record<Dialect, Fragment>): Statement<Result> {
  return new Statement((out) => forms[out.dialect].writeTo(out));
}

/**
 * A table or view of the main schema. SQL Server needs `dbo.` before it: a login with another default schema would
 * otherwise read, or delete from, a table of the same name there.
 */
export function dbo(name: string): Fragment {
  return byDialect({ duckdb: verbatim(name), mssql: verbatim(`dbo.${name}`) });
}

export function joined(parts: readonly Fragment[], separator: string): Fragment {
  return new Statement((out) => {
    parts.forEach((part, index) => {
      if (index > 0) out.text += separator;
      part.writeTo(out);
    });
  });
}

/** The conditions that are given, joined by AND. With none it is always true. */
export function allOf(...conditions: (Fragment | false | undefined)[]): Fragment {
  const given = conditions.flatMap((condition) => (condition ? [sql`(${condition})`] : []));
  return given.length > 0 ? joined(given, ' AND ') : sql`1 = 1`;
}

export type Key = number | string;
const KEYS_PER_STATEMENT = 1000;

/**
 * Keys for `IN (...)`. SQL Server takes no list as a parameter, so they are written into the text. Only integers and
 * hex digits are allowed, which need no escaping. Cut a long list with `inGroups`.
 */
export function keyList(keys: readonly Key[]): Fragment {
  const literals = keys.map((key) => {
    if (typeof key === 'number' ? !Number.isSafeInteger(key) : !/^[0-9a-f]+$/.test(key)) {
      throw new TypeError(`Not a key: ${key}`);
    }
    return typeof key === 'number' ? key : `'${key}'`;
  });
  return verbatim(literals.join(','));
}

/** The keys, in groups that one statement can hold. */
export function* inGroups<T>(keys: readonly T[]): Generator<T[]> {
  for (let from = 0; from < keys.length; from += KEYS_PER_STATEMENT) yield keys.slice(from, from + KEYS_PER_STATEMENT);
}
