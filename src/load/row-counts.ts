import type { RowCounts } from '../runs/run.js';

export function noRows(): RowCounts {
  return { inserted: 0, bounced: 0, rejected: 0 };
}

export function addRows(sum: RowCounts, more: RowCounts): void {
  sum.inserted += more.inserted;
  sum.bounced += more.bounced;
  sum.rejected += more.rejected;
}

export function rowsRead({ inserted, bounced, rejected }: RowCounts): number {
  return inserted + bounced + rejected;
}
