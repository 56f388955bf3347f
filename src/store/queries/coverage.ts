// Which days have logs. These read views, so the role etl_reader is enough.
import type { Day } from '../../core/day.js';
import { dbo, type Statement, sql } from '../statement.js';

export interface LoggedDay {
  web_application: string | null;
  server: string | null;
  day: Day;
  hits: number;
  pruned_hits: number;
  source: 'usage' | 'iis';
}

export const daysWithLogs: Statement<LoggedDay> = sql`SELECT web_application, server, day, hits, pruned_hits, source FROM ${dbo('LoggedDays')} ORDER BY day`;

export const spanOfLogs: Statement<Record<'first_day' | 'last_day', Day | null>> =
  sql`SELECT MIN(day) AS first_day, MAX(day) AS last_day FROM ${dbo('LoggedDays')}`;

/** Unlike `spanOfLogs`, this counts the SSIS package's rows, and leaves out days that were pruned. */
export const spanOfHits: Statement<Record<'first_day' | 'last_day', Day | null>> = sql`
  SELECT CAST(MIN(first_hit) AS date) AS first_day, CAST(MAX(last_hit) AS date) AS last_day
  FROM (
    SELECT MIN("time") AS first_hit, MAX("time") AS last_hit FROM ${dbo('UsageLog')}
    UNION ALL
    SELECT MIN("time"), MAX("time") FROM ${dbo('IisLog')}
  ) AS spans`;

/** A place where a log, or a copy of it, was found. */
export interface LogPlace {
  file_id: number;
  format: string;
  /** It stands for all the days from the one to the other. */
  day: Day;
  last_day: Day;
  web_application: string | null;
  server: string | null;
  /** The folder that holds its GUID folder, with a final separator. Empty when it is in no GUID folder. */
  folder: string;
  /** 1 where the log was first seen. */
  is_first: number;
}

export const logPlaces: Statement<LogPlace> = sql`
  SELECT file_id, format, day, last_day, web_application, server, folder, MAX(is_first) AS is_first
  FROM internal.log_places
  GROUP BY file_id, format, day, last_day, web_application, server, folder
  ORDER BY day, file_id`;
