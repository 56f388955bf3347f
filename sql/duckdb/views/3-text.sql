-- Functions of one text: the keys that spellings are compared by, and what a path, user or user agent stands for.
-- sql/mssql/views/3-text.sql defines the same ones. Call them on distinct values, not on each hit.

-- Lower case, without trailing spaces (which SQL Server ignores), and with one of the two small forms of sigma.
CREATE OR REPLACE MACRO internal.folded(text) AS replace(lower(rtrim(text, ' ')), 'ς', 'σ');

-- Decodes each run of percent-escapes that is one character in UTF-8. Any other escape stays as it is, and so does %00.
CREATE OR REPLACE MACRO internal.decoded(text) AS
  CASE WHEN contains(text, '%') THEN array_to_string(list_transform(
    regexp_extract_all(text, '(?i)[^%]+|%(0[1-9a-f]|[1-7][0-9a-f])|%(c[2-9a-f]|d[0-9a-f]|e0%[ab][0-9a-f]|ed%[89][0-9a-f]|'
      || '(e[1-9abcef]|f0%[9ab][0-9a-f]|f[1-3]%[89ab][0-9a-f]|f4%8[0-9a-f])%[89ab][0-9a-f])%[89ab][0-9a-f]|%'),
    lambda part: CASE WHEN part LIKE '!%__%' ESCAPE '!' THEN url_decode(part) ELSE part END), '')
  ELSE text END;

-- A URL decoded, folded and in Unicode's composed form. chr(775) is the dot that a decomposed capital İ leaves behind.
CREATE OR REPLACE MACRO internal.url_key(text) AS
  nfc_normalize(replace(internal.folded(internal.decoded(text)), 'i' || chr(775), 'i'));

-- The same for a part of a URL, without the slashes around it.
CREATE OR REPLACE MACRO internal.path_key(text) AS ltrim(rtrim(internal.url_key(text), '/ '), '/');

-- A login without a claims prefix such as i:0#.w| or 0#.w|.
CREATE OR REPLACE MACRO internal.person_key(text) AS regexp_replace(internal.folded(text), '^(i:)?0[^|]{3}\|', '');

CREATE OR REPLACE MACRO internal.search_key(text) AS regexp_replace(internal.folded(ltrim(text, ' ')), '  +', ' ', 'g');

-- What a path key below a web stands for: service, asset, page or document.
CREATE OR REPLACE MACRO internal.kind_of(path) AS
  CASE WHEN regexp_matches(path, '(^|/)(_vti_bin|_api)(/|$)|\.(axd|asmx|ashx|svc|dll)$|\.(asmx|svc)/') THEN 'service'
    WHEN regexp_matches(path, '\.(gif|jpg|jpeg|png|bmp|ico|cur|svg|svgz|webp|avif|css|js|mjs|htc|class|'
      || 'woff|woff2|ttf|otf|eot|mid|wav|au|xml)$') THEN 'asset'
    WHEN regexp_matches(path, '\.(aspx|asp|htm|html)$|(^|/)[^./]*$') THEN 'page'
    ELSE 'document' END;

-- The scheme, host and port of a URL.
CREATE OR REPLACE MACRO internal.origin_of(url) AS regexp_extract(url, '^(.*?//)?[^/]*');

-- The host of a URL, with its port unless that is the scheme's default.
CREATE OR REPLACE MACRO internal.host_of(url) AS
  regexp_replace(regexp_replace(internal.origin_of(url), '^(http://.*):80$|^(https://.*):443$', '\1\2'), '^.*?//', '');

-- A URL cut in two before each of its first 64 slashes, and at its end: a/b gives (a, /b) and (a/b, '').
CREATE OR REPLACE MACRO internal.prefixes(url) AS TABLE
  SELECT prefix, substring(url, length(prefix) + 1) AS rest
  FROM (
    SELECT array_to_string(string_split(url, '/')[:parts], '/') AS prefix
    FROM unnest(generate_series(1, least(64, len(string_split(url, '/'))))) AS counted (parts)
  );

CREATE VIEW AutomatedPatterns AS
SELECT field, pattern,
  replace(replace(replace(replace(
    CASE field WHEN 'user' THEN internal.person_key(pattern) ELSE internal.folded(pattern) END,
    '!', '!!'), '%', '!%'), '_', '!_'), '*', '%') AS like_pattern
FROM internal.automated_patterns;

-- 1 or 0. An agent pattern matches any part of the text, and a user pattern a person key with or without its domain.
CREATE OR REPLACE MACRO internal.is_automated_agent(agent) AS CAST(EXISTS (
  FROM AutomatedPatterns AS p
  WHERE p.field = 'agent' AND internal.folded(agent) LIKE '%' || p.like_pattern || '%' ESCAPE '!'
) AS INTEGER);

CREATE OR REPLACE MACRO internal.is_automated_user(person) AS CAST(EXISTS (
  FROM AutomatedPatterns AS p WHERE p.field = 'user' AND '\' || person LIKE '%\' || p.like_pattern ESCAPE '!'
) AS INTEGER);
