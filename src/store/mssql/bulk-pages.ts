// tedious passes each length and each value of a bulk load through a stream as a buffer of its own, some 50 for a hit. That
// takes longer than the server needs to store the row. So hits are given to it as finished pages of rows, from hit-pages.ts.
import type { Connection } from 'tedious';

const NOTHING = Buffer.alloc(0);

/** In place of a bulk load's rows. Each page starts with the token of its first row. */
export class Pages {
  constructor(private readonly pages: Iterable<Buffer>) {}

  /** tedious writes that token itself. */
  *[Symbol.iterator](): Generator<Buffer[]> {
    for (const page of this.pages) yield [page.subarray(1)];
  }
}

/**
 * Lets this connection take `Pages`. tedious gets each page as one row whose first column holds all the bytes, so it still
 * writes the statement, the columns' description and the packets. It does not document a load's `columns` or a type's
 * methods, which is why package.json pins its exact version.
 */
export function acceptPages(connection: Pick<Connection, 'execBulkLoad'>): void {
  const execute = connection.execBulkLoad.bind(connection);
  connection.execBulkLoad = (load, rows) => {
    for (const column of rows instanceof Pages ? load.columns : []) {
      column.type = {
        ...column.type,
        validate: (value) => value,
        generateParameterLength: ({ value }) => value ?? NOTHING,
        *generateParameterData() {},
      };
    }
    execute(load, rows);
  };
}
