/** `dbo.UsageLog` as the SSIS package made it. */
export const OLD_TABLE = `CREATE TABLE dbo.UsageLog (id uniqueidentifier NULL, [time] datetime NULL, webapp varchar(50) NULL,
  sitecollection varchar(50) NULL, url varchar(100) NULL, [user] varchar(50) NULL, referral varchar(150) NULL,
  command varchar(100) NULL, useragent varchar(150) NULL, querystring varchar(150) NULL)`;
