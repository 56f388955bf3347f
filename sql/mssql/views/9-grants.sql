-- The views of dbo are named one by one, since that schema may hold objects that are not ours.
-- Those of catalog need no line here: 005-roles.sql grants that whole schema.
GRANT SELECT ON dbo.Hits TO etl_reader;
GRANT SELECT ON dbo.AutomatedPatterns TO etl_reader;
GRANT SELECT ON dbo.ReportHits TO etl_reader;
GRANT SELECT ON dbo.LoggedSites TO etl_reader;
GRANT SELECT ON dbo.DailyUsage TO etl_reader;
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
GRANT SELECT ON dbo.LoggedDays TO etl_reader;
GRANT SELECT ON internal.visits TO etl_reader;
GO
