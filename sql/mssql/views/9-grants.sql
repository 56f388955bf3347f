-- The views of dbo are named one by one, since that schema may hold objects that are not ours.
-- Those of catalog need no line here: 005-roles.sql grants that whole schema.
GRANT SELECT ON dbo.Hits TO etl_reader;
GRANT SELECT ON dbo.AutomatedPatterns TO etl_reader;
GRANT SELECT ON dbo.ReportHits TO etl_reader;
GRANT SELECT ON dbo.LoggedSites TO etl_reader;
GRANT SELECT ON dbo.DailyUsage TO etl_reader;
GRANT SELECT ON dbo.MonthlyUsage TO etl_reader;
GRANT SELECT ON dbo.HourlyUsage TO etl_reader;
GRANT SELECT ON dbo.SiteUsage TO etl_reader;
GRANT SELECT ON dbo.WebUsage TO etl_reader;
GRANT SELECT ON dbo.DocumentUsage TO etl_reader;
GRANT SELECT ON dbo.UserUsage TO etl_reader;
GRANT SELECT ON dbo.SiteUserUsage TO etl_reader;
GRANT SELECT ON dbo.SearchUsage TO etl_reader;
GRANT SELECT ON dbo.AgentUsage TO etl_reader;
GRANT SELECT ON dbo.ReferrerUsage TO etl_reader;
GRANT SELECT ON dbo.LastUse TO etl_reader;
GRANT SELECT ON dbo.IdleContent TO etl_reader;
GRANT SELECT ON dbo.DepartmentUsage TO etl_reader;
GRANT SELECT ON dbo.MigrationPlan TO etl_reader;
GRANT SELECT ON dbo.LoggedDays TO etl_reader;
GRANT SELECT ON internal.visits TO etl_reader;
GO

-- What the report and export commands read.
GRANT SELECT ON internal.logged_hits TO etl_reader;
GRANT SELECT ON internal.usage_hits TO etl_reader;
GRANT SELECT ON internal.iis_requests TO etl_reader;
GRANT SELECT ON internal.iis_days TO etl_reader;
GRANT SELECT ON internal.iis_hits TO etl_reader;
GRANT SELECT ON internal.iis_use TO etl_reader;
GRANT SELECT ON internal.listed_paths TO etl_reader;
GRANT SELECT ON internal.logged_webs TO etl_reader;
GRANT SELECT ON internal.log_applications TO etl_reader;
GRANT SELECT ON internal.last_import TO etl_reader;
GRANT SELECT ON internal.people TO etl_reader;
GRANT SELECT ON internal.known_sites TO etl_reader;
GRANT SELECT ON internal.listed_documents TO etl_reader;
GRANT SELECT ON internal.log_places TO etl_reader;
GO

-- These only work on the text that they are given. Members of db_datareader need them for a report too.
GRANT EXECUTE ON internal.folded TO PUBLIC;
GRANT EXECUTE ON internal.url_key TO PUBLIC;
GRANT EXECUTE ON internal.path_key TO PUBLIC;
GRANT EXECUTE ON internal.person_key TO PUBLIC;
GRANT EXECUTE ON internal.search_key TO PUBLIC;
GRANT EXECUTE ON internal.kind_of TO PUBLIC;
GRANT EXECUTE ON internal.origin_of TO PUBLIC;
GRANT EXECUTE ON internal.host_of TO PUBLIC;
GRANT EXECUTE ON internal.source_path TO PUBLIC;
GRANT EXECUTE ON internal.is_automated_agent TO PUBLIC;
GRANT EXECUTE ON internal.is_automated_user TO PUBLIC;
GO

-- On Babelfish a right to a view does not cover the functions that it calls, and a function that gives rows takes EXECUTE.
-- It also needs SELECT on the hidden table that Babelfish keeps for the result of each such function.
IF SERVERPROPERTY('Babelfish') IS NULL
  EXEC (N'GRANT SELECT ON internal.prefixes TO etl_reader');
ELSE
  EXEC (N'GRANT EXECUTE ON SCHEMA::internal TO etl_reader; GRANT SELECT ON internal.[@webs_identify_webs] TO etl_reader;
    GRANT SELECT ON internal.[@sites_match_sites] TO etl_reader; GRANT SELECT ON internal.[@paths_follow_renames] TO etl_reader;
    GRANT SELECT ON internal.[@days_find_iis_days] TO etl_reader; GRANT SELECT ON internal.[@places_place_iis_paths] TO etl_reader;
    GRANT EXECUTE ON SCHEMA::internal TO etl_loader; GRANT SELECT ON internal.[@days_find_iis_days] TO etl_loader');
GO
