// The ledger as `watch` last read it, so that a pass with nothing to do leaves the database alone.
import { stat } from 'node:fs/promises';
import type { Host } from '../core/host.js';
import { FORMATS } from '../formats/formats.js';
import { type Arrivals, readArrivals } from '../ledger/arrivals.js';
import { type LedgerSnapshot, readSnapshot } from '../ledger/snapshot.js';
import { retryPolicyOf, type Settings } from '../settings/settings.js';
import type { Scan } from '../source/find.js';
import { stampOf } from '../source/input.js';
import type { Database } from '../store/database.js';
import { withDatabase } from '../store/open.js';

/** Others change the ledger too. A DuckDB file shows that in its stamp; a server must be asked. */
const TRUSTED_MS = { duckdb: 3_600_000, mssql: 60_000 } as const;

interface Cached {
  snapshot: LedgerSnapshot;
  /** Only with `--alert-after`. */
  arrivals: Arrivals | undefined;
}

export class SnapshotCache {
  private last: (Cached & { stamp: string; time: number }) | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly host: Host,
  ) {}

  clear(): void {
    this.last = undefined;
  }

  async current(scan: Scan): Promise<Cached> {
    const { settings, host } = this;
    const time = host.clock.now();
    // Taken before the reading, so that a change in between shows at the next pass.
    const stamp = await this.stamp();
    if (this.last?.stamp !== stamp || Math.abs(time - this.last.time) >= TRUSTED_MS[settings.db.dialect]) {
      this.clear();
      const read = async (db: Database): Promise<Cached> => {
        const snapshot = await readSnapshot(db, FORMATS, scan);
        const alerting = settings.alertAfter !== undefined;
        return { snapshot, arrivals: alerting ? await readArrivals(db, snapshot.owner, settings.sources) : undefined };
      };
      this.last = { ...(await withDatabase(settings.db, 'read', retryPolicyOf(settings, host), read)), stamp, time };
    }
    return this.last;
  }

  private async stamp(): Promise<string> {
    const { db } = this.settings;
    const paths = db.dialect === 'duckdb' ? [db.path, `${db.path}.wal`] : [];
    const stamps = paths.map((path) => stat(path, { bigint: true }).then(stampOf, () => ''));
    return (await Promise.all(stamps)).join(' ');
  }
}
