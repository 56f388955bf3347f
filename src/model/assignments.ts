import { UsageError } from '../core/errors.js';
import type { Column, Row, Table, Value } from './table.js';

/** Reads the `COLUMN=VALUE`s of `errors fix`. `parse` reads one value, and throws a `UsageError` for a wrong one. */
export function readAssignments(
  { columns }: Table,
  assignments: string[],
  parse: (column: Column, text: string) => Value,
): Row {
  if (assignments.length === 0) throw new UsageError('Give at least one --set COLUMN=VALUE.');
  const values: Row = {};
  for (const assignment of assignments) {
    const [, name, text] = /^([^=]*)=(.*)$/s.exec(assignment) ?? [];
    const column = columns.find((known) => known.name === name?.trim().toLowerCase());
    if (!column) {
      const names = columns.map((known) => known.name).join(', ');
      throw new UsageError(`--set takes COLUMN=VALUE, with one of these columns: ${names}.`);
    }
    if (column.name in values) throw new UsageError(`--set names ${column.name} twice.`);
    values[column.name] = parse(column, text);
  }
  return values;
}
