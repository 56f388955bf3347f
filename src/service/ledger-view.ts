// The ledger as `watch` last read it, so that a pass with nothing to do leaves the database alone.
import { stat } from 'node:fs/promises';
import { wallTime } from '../core/clock.js';
import type { Host } from '../core/host.js';
import { type Arrivals, readArrivals } from '../load/alert.js';
import type { Situation } from '../load/plan.js';
import { readSituation } from '../load/survey.js';
import { retryPolicyOf, type Settings } from '../settings/settings.js';
import { stampOf } from '../source/find.js';
import type { Database } from '../store/database.js';
import { withDatabase } from '../store/open.js';

/** Others change the ledger too. A DuckDB file shows that in its stamp; a server must be asked. */
const TRUSTED_MS = { duckdb: 3_600_000, mssql: 60_000 } as const;

export interface View {
  situation: Situation;
  /** Only with `--alert-after`. */
  arrivals: Arrivals | undefined;
}

export class LedgerView {
  private last: (View & { stamp: string; time: number }) | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly host: Host,
  ) {}

  forget(): void {
    this.last = undefined;
  }

  async current(): Promise<View> {
    const { settings, host } = this;
    const time = host.clock.now();
    // Taken before the reading, so that a change in between shows at the next pass.
    const stamp = await this.stamp();
    if (this.last?.stamp !== stamp || Math.abs(time - this.last.time) >= TRUSTED_MS[settings.db.dialect]) {
      this.forget();
      const read = async (db: Database): Promise<View> => ({
        situation: await readSituation(db, settings, undefined, time),
        arrivals: settings.alertAfter === undefined ? undefined : await readArrivals(db, settings.sources),
      });
      this.last = { ...(await withDatabase(settings.db, 'read', retryPolicyOf(settings, host), read)), stamp, time };
    }
    this.last.situation.today = wallTime(host.clock.now(), settings.timezone).day;
    return this.last;
  }

  private async stamp(): Promise<string> {
    const { db } = this.settings;
    const paths = db.dialect === 'duckdb' ? [db.path, `${db.path}.wal`] : [];
    const stamps = paths.map((path) => stat(path, { bigint: true }).then(stampOf, () => ''));
    return (await Promise.all(stamps)).join(' ');
  }
}
