-- What makes a hit automated: a part of its user agent, or its whole user name. * stands for any text.
CREATE TABLE internal.automated_patterns (
  field varchar(10) NOT NULL,       -- agent or user
  pattern nvarchar(400) NOT NULL
);

INSERT INTO internal.automated_patterns (field, pattern) VALUES
  ('agent', N'robot'), ('agent', N'bot/'), ('agent', N'bot;'), ('agent', N'bot)'), ('agent', N'bot-'),
  ('agent', N'googlebot'), ('agent', N'msnbot'), ('agent', N'crawl'), ('agent', N'spider'), ('agent', N'slurp'),
  ('agent', N'ms search'), ('agent', N'archiver'), ('agent', N'indexer'), ('agent', N'+http'),
  ('agent', N'feedfetcher'), ('agent', N'facebookexternalhit'), ('agent', N'wget/'), ('agent', N'curl/'),
  ('agent', N'libwww-perl'), ('agent', N'python-'), ('agent', N'httrack'), ('agent', N'link*checker'),
  ('agent', N'check_http'), ('agent', N'nagios'), ('agent', N'sitescope'), ('agent', N'whatsup'),
  ('agent', N'pingdom'),
  ('user', N'sharepoint\system'), ('user', N'nt authority\system'), ('user', N'nt authority\local service'),
  ('user', N'nt authority\network service'), ('user', N'*$');
GO

INSERT INTO internal.migrations (version, applied_time) VALUES (4, SYSDATETIMEOFFSET());
