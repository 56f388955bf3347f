-- As internal.hit_keys folds a key.
SELECT REPLACE(LOWER(REPLACE(RTRIM(@text COLLATE Latin1_General_BIN2), NCHAR(304), N'i')
  COLLATE Latin1_General_CI_AS) COLLATE Latin1_General_BIN2, NCHAR(962), NCHAR(963)) AS folded
