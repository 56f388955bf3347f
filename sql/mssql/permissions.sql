-- What this login may do beyond a plain load. NULL, for an object that it can't see, means no.
SELECT
  HAS_PERMS_BY_NAME(N'dbo.UsageLog', N'OBJECT', N'DELETE') AS delete_hits,
  HAS_PERMS_BY_NAME(N'dbo.UsageLog_legacy', N'OBJECT', N'INSERT') AS insert_legacy,
  CASE WHEN USER_NAME() = N'dbo' THEN 1 ELSE IS_MEMBER(N'db_owner') END AS is_owner;
