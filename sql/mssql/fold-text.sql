-- As internal.hit_keys folds a key.
SELECT REPLACE(lowered COLLATE Latin1_General_BIN2, NCHAR(962), NCHAR(963)) AS folded
FROM (
  SELECT LOWER(dotless COLLATE Latin1_General_CI_AS) AS lowered
  FROM (SELECT REPLACE(RTRIM(@text COLLATE Latin1_General_BIN2), NCHAR(304), N'i') AS dotless) AS step1
) AS step2
