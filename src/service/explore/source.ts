// The explorer's way into the database. It keeps one reading for as long as the database is unchanged, and holds a
// DuckDB file only during a request.
import { createHash } from 'node:crypto';
import { realpath } from 'node:fs/promises';
import pLimit from 'p-limit';
import { systemClock } from '../../core/clock.js';
import { UsageError } from '../../core/errors.js';
import { type ExploreOptions, Reading } from '../../report/explore/reading.js';
import { readIdentities } from '../../report/identities.js';
import { TempTables } from '../../report/temp-tables.js';
import type { Database } from '../../store/database.js';
import { attachFile, detachFile, fileStamp } from '../../store/duckdb/detach.js';
import { openDatabase } from '../../store/open.js';
import { hitCounts } from '../../store/queries/explore-subjects.js';
import { lastImport } from '../../store/queries/inventories.js';
import { daysWithHits } from '../../store/queries/report-names.js';
import { automatedPatterns } from '../../store/queries/report-text.js';
import type { DatabaseTarget } from '../../store/target.js';
import { takingTurns } from './turns.js';

interface Kept {
  db: Database;
  /** That of a DuckDB file. */
  realPath?: string;
  stamp: string;
  reading: Reading;
}

async function stampOf(db: Database, realPath: string | undefined): Promise<string> {
  if (realPath !== undefined) return fileStamp(realPath);
  return JSON.stringify([await db.rows(hitCounts), await db.rows(automatedPatterns), await db.rows(lastImport)]);
}

export class ExplorerSource {
  private readonly oneAtATime = pLimit(1);
  private readonly inTurn = takingTurns(systemClock);
  private kept: Kept | undefined;

  constructor(
    private readonly target: DatabaseTarget,
    private readonly options: ExploreOptions,
  ) {}

  /**
   * Runs `work` on the database as it is now, unless `signal` fires before its turn. It waits for no load: that is a
   * `TransientError`. Work that needs only temporary tables from some point on can call `letGo` there.
   */
  read<T>(work: (reading: Reading, letGo: () => Promise<void>) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const answer = async (): Promise<T> => {
      signal?.throwIfAborted();
      const kept = (await this.stillCurrent()) ?? (await this.readAgain());
      let attached = kept.realPath !== undefined;
      const letGo = async (): Promise<void> => {
        if (attached) await detachFile(kept.db);
        attached = false;
      };
      try {
        return await kept.reading.forRequest((reading) => work(reading, letGo));
      } catch (error) {
        // The connection may be broken, and the temporary tables gone with it.
        if (!(error instanceof UsageError) && !signal?.aborted) await this.forget();
        throw error;
      } finally {
        if (this.kept) await letGo().catch(() => this.forget());
      }
    };
    return this.oneAtATime(() => (this.target.dialect === 'duckdb' ? this.inTurn(answer) : answer()));
  }

  /** It differs once a request has found the database changed. */
  get state(): string {
    return createHash('sha256')
      .update(this.kept?.stamp ?? '')
      .digest('hex');
  }

  close(): Promise<void> {
    return this.oneAtATime(() => this.forget());
  }

  /** Whatever is wrong here, reading again either mends it or meets it too, and explains it. */
  private async stillCurrent(): Promise<Kept | undefined> {
    const { kept } = this;
    if (!kept) return undefined;
    try {
      if (kept.realPath !== undefined) await attachFile(kept.db, kept.realPath);
      // The temporary tables of a lost connection are gone, and this query fails without them.
      else await kept.db.rows(daysWithHits(kept.reading.identities.tables));
      if ((await stampOf(kept.db, kept.realPath)) === kept.stamp) return kept;
    } catch {}
    await this.forget();
    return undefined;
  }

  private async readAgain(): Promise<Kept> {
    const { target } = this;
    const db = await openDatabase(target, 'read', { waitSeconds: 0, clock: systemClock });
    try {
      const realPath = target.dialect === 'duckdb' ? await realpath(target.path) : undefined;
      // Taken first: if a load on SQL Server commits during the reading, the next request reads again.
      const stamp = await stampOf(db, realPath);
      const reading = await Reading.of(await readIdentities(db, new TempTables(db)), this.options);
      this.kept = { db, realPath, stamp, reading };
      return this.kept;
    } catch (error) {
      await db.close();
      throw error;
    }
  }

  private async forget(): Promise<void> {
    const { kept } = this;
    this.kept = undefined;
    await kept?.db.close().catch(() => undefined);
  }
}
