-- What makes a hit automated: a part of its user agent, or its whole user name. * stands for any text.
CREATE TABLE internal.automated_patterns (
  field VARCHAR NOT NULL,           -- agent or user
  pattern VARCHAR NOT NULL
);

INSERT INTO internal.automated_patterns VALUES
  ('agent', 'robot'), ('agent', 'bot/'), ('agent', 'bot;'), ('agent', 'bot)'), ('agent', 'bot-'),
  ('agent', 'googlebot'), ('agent', 'msnbot'), ('agent', 'crawl'), ('agent', 'spider'), ('agent', 'slurp'),
  ('agent', 'ms search'), ('agent', 'archiver'), ('agent', 'indexer'), ('agent', '+http'), ('agent', 'feedfetcher'),
  ('agent', 'facebookexternalhit'), ('agent', 'wget/'), ('agent', 'curl/'), ('agent', 'libwww-perl'),
  ('agent', 'python-'), ('agent', 'httrack'), ('agent', 'link*checker'), ('agent', 'check_http'), ('agent', 'nagios'),
  ('agent', 'sitescope'), ('agent', 'whatsup'), ('agent', 'pingdom'),
  ('user', 'sharepoint\system'), ('user', 'nt authority\system'), ('user', 'nt authority\local service'),
  ('user', 'nt authority\network service'), ('user', '*$');

INSERT INTO internal.migrations VALUES (4, now());
