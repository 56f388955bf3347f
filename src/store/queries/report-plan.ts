// The migration plan, for chosen places.
import { allOf, type Statement, sql } from '../statement.js';
import { isAtMatchedUrl, type PlaceFilter, sitesLoggedAs } from './report-hits.js';
import type { NameTables } from './report-names.js';

export interface PlannedSite {
  site_url: string;
  owner: string | null;
  size_mb: number | null;
  people: number | null;
  page_views: number | null;
  last_use: string | null;
  verdict: string;
  caution: string | null;
  owner_name: string | null;
  logs_to: string | null;
}

/** The rows of the view MigrationPlan that are at the chosen places. */
export const migrationPlan = (tables: NameTables, { site, matched }: PlaceFilter): Statement<PlannedSite> => sql`
  SELECT * FROM ${tables.plan}
  WHERE ${allOf(
    site !== undefined && sql`site_url IN (${sitesLoggedAs(tables, site)})`,
    matched && isAtMatchedUrl(sql`site_url`, matched),
  )}`;

/** What can go comes first, the largest of it at the top. */
export const PLAN_ORDER = `CASE verdict WHEN 'never requested' THEN 0 WHEN 'idle' THEN 1 WHEN 'active' THEN 4 WHEN 'no logs' THEN 2 ELSE 3 END,
  COALESCE(size_mb, 0) DESC, last_use, site_url`;

/** The GUID of each site's web application or, where that is not known, its host. */
export const applicationsOfSites: Statement<{ site_url: string; application_key: string }> =
  sql`SELECT DISTINCT site_url, application_key FROM internal.known_sites WHERE application_key IS NOT NULL`;

/** The listed sites whose path people also used on a host that the list lacks. */
export const unlistedHosts: Statement<{ site_url: string; other_host: string }> =
  sql`SELECT DISTINCT site_url, other_host FROM internal.known_sites WHERE other_host IS NOT NULL`;
