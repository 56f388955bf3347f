-- Functions of one text: the keys that spellings are compared by, and what a path, user or user agent stands for.
-- sql/duckdb/views/3-text.sql defines the same ones. Call them on distinct values, not on each hit.
--
-- Text is compared by its code points, so that the database's own collation changes no figure. Positions need the
-- same COLLATE, since some collations count an emoji as one character and others as two. A function's result has the
-- database's collation again, so put COLLATE Latin1_General_BIN2 after each call. SQL Server refuses a COLLATE on an
-- expression that already holds one, which is why these functions work in small steps.

-- Lower case, without trailing spaces. NCHAR(304) is the dotted capital I, and 962 and 963 are the two small forms of sigma.
CREATE FUNCTION internal.folded(@text nvarchar(max)) RETURNS nvarchar(max) AS
BEGIN
  SET @text = REPLACE(RTRIM(@text COLLATE Latin1_General_BIN2), NCHAR(304), N'i');
  SET @text = LOWER(@text COLLATE Latin1_General_CI_AS);
  RETURN REPLACE(@text COLLATE Latin1_General_BIN2, NCHAR(962), NCHAR(963));
END;
GO

-- The byte that three characters such as %C3 stand for, or NULL.
CREATE FUNCTION internal.escaped_byte(@escape nvarchar(10)) RETURNS int AS
BEGIN
  IF PATINDEX(N'[%][0-9A-Fa-f][0-9A-Fa-f]', @escape COLLATE Latin1_General_BIN2) = 0 RETURN NULL;
  DECLARE @high int = UNICODE(SUBSTRING(@escape, 2, 1)), @low int = UNICODE(SUBSTRING(@escape, 3, 1));
  RETURN 16 * (@high % 16 + 9 * (@high / 64)) + @low % 16 + 9 * (@low / 64);
END;
GO

-- Decodes each run of percent-escapes that is one character in UTF-8. Any other escape stays as it is, and so does %00.
CREATE FUNCTION internal.decoded(@text nvarchar(max)) RETURNS nvarchar(max) AS
BEGIN
  DECLARE @at int = CHARINDEX(N'%', @text COLLATE Latin1_General_BIN2), @code int, @bytes int, @read int, @next int;
  WHILE @at > 0
  BEGIN
    SET @code = internal.escaped_byte(SUBSTRING(@text COLLATE Latin1_General_BIN2, @at, 3));
    SET @bytes = CASE WHEN @code < 128 THEN 1 WHEN @code BETWEEN 194 AND 223 THEN 2
      WHEN @code BETWEEN 224 AND 239 THEN 3 WHEN @code BETWEEN 240 AND 244 THEN 4 END;
    SET @code = @code % CASE @bytes WHEN 1 THEN 128 WHEN 2 THEN 32 WHEN 3 THEN 16 WHEN 4 THEN 8 END;
    SET @read = 1;
    WHILE @read < @bytes
    BEGIN
      SET @next = internal.escaped_byte(SUBSTRING(@text COLLATE Latin1_General_BIN2, @at + 3 * @read, 3));
      SET @code = CASE WHEN @next BETWEEN 128 AND 191 THEN @code * 64 + @next - 128 END;
      SET @read = @read + 1;
    END;
    -- UTF-8 has no longer form than a character needs, and no surrogates.
    IF @code BETWEEN CASE @bytes WHEN 3 THEN 2048 WHEN 4 THEN 65536 ELSE 1 END AND 1114111 AND @code NOT BETWEEN 55296 AND 57343
      SET @text = LEFT(@text COLLATE Latin1_General_BIN2, @at - 1)
        + COALESCE(NCHAR(@code), NCHAR(55232 + @code / 1024) + NCHAR(56320 + @code % 1024))
        + SUBSTRING(@text COLLATE Latin1_General_BIN2, @at + 3 * @bytes, 1000000);
    SET @at = CHARINDEX(N'%', @text COLLATE Latin1_General_BIN2, @at + 1);
  END;
  RETURN @text;
END;
GO

-- The one character that a small letter and the mark after it make in Unicode's composed form (NFC), or NULL. All three are
-- code points. SQL Server has no function for this. Each mark lists letter=result, and Korean syllables are computed.
-- 105=105 drops the dot that a decomposed capital I with a dot leaves behind.
CREATE FUNCTION internal.composite(@letter int, @mark int) RETURNS int AS
BEGIN
  IF @letter BETWEEN 4352 AND 4370 AND @mark BETWEEN 4449 AND 4469 RETURN 44032 + ((@letter - 4352) * 21 + @mark - 4449) * 28;
  IF @letter BETWEEN 44032 AND 55203 AND (@letter - 44032) % 28 = 0 AND @mark BETWEEN 4520 AND 4546 RETURN @letter + @mark - 4519;
  DECLARE @pairs varchar(2000) = CASE @mark
    WHEN 768 THEN ' 97=224 101=232 105=236 110=505 111=242 117=249 119=7809 121=7923 168=8173 226=7847 234=7873 244=7891 '
      + '252=476 259=7857 275=7701 333=7761 417=7901 432=7915 945=8048 949=8050 951=8052 953=8054 959=8056 '
      + '965=8058 969=8060 970=8146 971=8162 1077=1104 1080=1117 7936=7938 7937=7939 7952=7954 7953=7955 '
      + '7968=7970 7969=7971 7984=7986 7985=7987 8000=8002 8001=8003 8016=8018 8017=8019 8032=8034 8033=8035 '
      + '8064=8066 8065=8067 8080=8082 8081=8083 8096=8098 8097=8099 8115=8114 8127=8141 8131=8130 8179=8178 '
      + '8190=8157 '
    WHEN 769 THEN ' 97=225 99=263 101=233 103=501 105=237 107=7729 108=314 109=7743 110=324 111=243 112=7765 114=341 115=347 '
      + '117=250 119=7811 121=253 122=378 168=901 226=7845 229=507 230=509 231=7689 234=7871 239=7727 244=7889 '
      + '245=7757 248=511 252=472 259=7855 275=7703 333=7763 361=7801 417=7899 432=7913 945=940 949=941 951=942 '
      + '953=943 959=972 965=973 969=974 970=912 971=944 978=979 1075=1107 1082=1116 7936=7940 7937=7941 '
      + '7952=7956 7953=7957 7968=7972 7969=7973 7984=7988 7985=7989 8000=8004 8001=8005 8016=8020 8017=8021 '
      + '8032=8036 8033=8037 8064=8068 8065=8069 8080=8084 8081=8085 8096=8100 8097=8101 8115=8116 8127=8142 '
      + '8131=8132 8179=8180 8190=8158 '
    WHEN 770 THEN ' 97=226 99=265 101=234 103=285 104=293 105=238 106=309 111=244 115=349 117=251 119=373 121=375 122=7825 '
      + '7841=7853 7865=7879 7885=7897 '
    WHEN 771 THEN ' 97=227 101=7869 105=297 110=241 111=245 117=361 118=7805 121=7929 226=7851 234=7877 244=7895 259=7861 '
      + '417=7905 432=7919 '
    WHEN 772 THEN ' 97=257 101=275 103=7713 105=299 111=333 117=363 121=563 228=479 230=483 245=557 246=555 252=470 491=493 '
      + '551=481 559=561 945=8113 953=8145 965=8161 1080=1251 1091=1263 7735=7737 7771=7773 '
    WHEN 774 THEN ' 97=259 101=277 103=287 105=301 111=335 117=365 553=7709 945=8112 953=8144 965=8160 1072=1233 1077=1239 '
      + '1078=1218 1080=1081 1091=1118 7841=7863 '
    WHEN 775 THEN ' 97=551 98=7683 99=267 100=7691 101=279 102=7711 103=289 104=7715 109=7745 110=7749 111=559 112=7767 '
      + '114=7769 115=7777 116=7787 119=7815 120=7819 121=7823 122=380 347=7781 353=7783 383=7835 7779=7785 '
      + '105=105 '
    WHEN 776 THEN ' 97=228 101=235 104=7719 105=239 111=246 116=7831 117=252 119=7813 120=7821 121=255 245=7759 363=7803 '
      + '953=970 965=971 978=980 1072=1235 1077=1105 1078=1245 1079=1247 1080=1253 1086=1255 1091=1265 1095=1269 '
      + '1099=1273 1101=1261 1110=1111 1241=1243 1257=1259 '
    WHEN 777 THEN ' 97=7843 101=7867 105=7881 111=7887 117=7911 121=7927 226=7849 234=7875 244=7893 259=7859 417=7903 '
      + '432=7917 '
    WHEN 778 THEN ' 97=229 117=367 119=7832 121=7833 '
    WHEN 779 THEN ' 111=337 117=369 1091=1267 '
    WHEN 780 THEN ' 97=462 99=269 100=271 101=283 103=487 104=543 105=464 106=496 107=489 108=318 110=328 111=466 114=345 '
      + '115=353 116=357 117=468 122=382 252=474 658=495 '
    WHEN 783 THEN ' 97=513 101=517 105=521 111=525 114=529 117=533 1141=1143 '
    WHEN 785 THEN ' 97=515 101=519 105=523 111=527 114=531 117=535 '
    WHEN 787 THEN ' 945=7936 949=7952 951=7968 953=7984 959=8000 961=8164 965=8016 969=8032 8115=8064 8131=8080 8179=8096 '
    WHEN 788 THEN ' 945=7937 949=7953 951=7969 953=7985 959=8001 961=8165 965=8017 969=8033 8115=8065 8131=8081 8179=8097 '
    WHEN 795 THEN ' 111=417 117=432 242=7901 243=7899 245=7905 249=7915 250=7913 361=7919 7885=7907 7887=7903 7909=7921 '
      + '7911=7917 '
    WHEN 803 THEN ' 97=7841 98=7685 100=7693 101=7865 104=7717 105=7883 107=7731 108=7735 109=7747 110=7751 111=7885 '
      + '114=7771 115=7779 116=7789 117=7909 118=7807 119=7817 121=7925 122=7827 226=7853 234=7879 244=7897 '
      + '259=7863 417=7907 432=7921 7777=7785 '
    WHEN 804 THEN ' 117=7795 '
    WHEN 805 THEN ' 97=7681 '
    WHEN 806 THEN ' 115=537 116=539 '
    WHEN 807 THEN ' 99=231 100=7697 101=553 103=291 104=7721 107=311 108=316 110=326 114=343 115=351 116=355 263=7689 '
      + '277=7709 '
    WHEN 808 THEN ' 97=261 101=281 105=303 111=491 117=371 333=493 '
    WHEN 813 THEN ' 100=7699 101=7705 108=7741 110=7755 116=7793 117=7799 '
    WHEN 814 THEN ' 104=7723 '
    WHEN 816 THEN ' 101=7707 105=7725 117=7797 '
    WHEN 817 THEN ' 98=7687 100=7695 104=7830 107=7733 108=7739 110=7753 114=7775 116=7791 122=7829 '
    WHEN 824 THEN ' 60=8814 61=8800 62=8815 8592=8602 8594=8603 8596=8622 8656=8653 8658=8655 8660=8654 8707=8708 8712=8713 '
      + '8715=8716 8739=8740 8741=8742 8764=8769 8771=8772 8773=8775 8776=8777 8781=8813 8801=8802 8804=8816 '
      + '8805=8817 8818=8820 8819=8821 8822=8824 8823=8825 8826=8832 8827=8833 8828=8928 8829=8929 8834=8836 '
      + '8835=8837 8838=8840 8839=8841 8849=8930 8850=8931 8866=8876 8872=8877 8873=8878 8875=8879 8882=8938 '
      + '8883=8939 8884=8940 8885=8941 '
    WHEN 834 THEN ' 168=8129 945=8118 951=8134 953=8150 965=8166 969=8182 970=8151 971=8167 7936=7942 7937=7943 7968=7974 '
      + '7969=7975 7984=7990 7985=7991 8016=8022 8017=8023 8032=8038 8033=8039 8064=8070 8065=8071 8080=8086 '
      + '8081=8087 8096=8102 8097=8103 8115=8119 8127=8143 8131=8135 8179=8183 8190=8159 '
    WHEN 837 THEN ' 940=8116 942=8132 945=8115 951=8131 969=8179 974=8180 7936=8064 7937=8065 7938=8066 7939=8067 7940=8068 '
      + '7941=8069 7942=8070 7943=8071 7968=8080 7969=8081 7970=8082 7971=8083 7972=8084 7973=8085 7974=8086 '
      + '7975=8087 8032=8096 8033=8097 8034=8098 8035=8099 8036=8100 8037=8101 8038=8102 8039=8103 8048=8114 '
      + '8052=8130 8060=8178 8118=8119 8134=8135 8182=8183 '
    WHEN 1619 THEN ' 1575=1570 '
    WHEN 1620 THEN ' 1575=1571 1608=1572 1610=1574 1729=1730 1746=1747 1749=1728 '
    WHEN 1621 THEN ' 1575=1573 '
    WHEN 2364 THEN ' 2344=2345 2352=2353 2355=2356 '
    WHEN 2494 THEN ' 2503=2507 '
    WHEN 2519 THEN ' 2503=2508 '
    WHEN 2878 THEN ' 2887=2891 '
    WHEN 2902 THEN ' 2887=2888 '
    WHEN 2903 THEN ' 2887=2892 '
    WHEN 3006 THEN ' 3014=3018 3015=3019 '
    WHEN 3031 THEN ' 2962=2964 3014=3020 '
    WHEN 3158 THEN ' 3142=3144 '
    WHEN 3266 THEN ' 3270=3274 '
    WHEN 3285 THEN ' 3263=3264 3270=3271 3274=3275 '
    WHEN 3286 THEN ' 3270=3272 '
    WHEN 3390 THEN ' 3398=3402 3399=3403 '
    WHEN 3415 THEN ' 3398=3404 '
    WHEN 3530 THEN ' 3545=3546 3548=3549 '
    WHEN 3535 THEN ' 3545=3548 '
    WHEN 3551 THEN ' 3545=3550 '
    WHEN 4142 THEN ' 4133=4134 '
    WHEN 6965 THEN ' 6917=6918 6919=6920 6921=6922 6923=6924 6925=6926 6929=6930 6970=6971 6972=6973 6974=6976 6975=6977 '
      + '6978=6979 '
    WHEN 12441 THEN ' 12358=12436 12363=12364 12365=12366 12367=12368 12369=12370 12371=12372 12373=12374 12375=12376 '
      + '12377=12378 12379=12380 12381=12382 12383=12384 12385=12386 12388=12389 12390=12391 12392=12393 '
      + '12399=12400 12402=12403 12405=12406 12408=12409 12411=12412 12445=12446 12454=12532 12459=12460 '
      + '12461=12462 12463=12464 12465=12466 12467=12468 12469=12470 12471=12472 12473=12474 12475=12476 '
      + '12477=12478 12479=12480 12481=12482 12484=12485 12486=12487 12488=12489 12495=12496 12498=12499 '
      + '12501=12502 12504=12505 12507=12508 12527=12535 12528=12536 12529=12537 12530=12538 12541=12542 '
    WHEN 12442 THEN ' 12399=12401 12402=12404 12405=12407 12408=12410 12411=12413 12495=12497 12498=12500 12501=12503 '
      + '12504=12506 12507=12509 '
  END;
  DECLARE @wanted varchar(10) = ' ' + CAST(@letter AS varchar(8)) + '=';
  SET @pairs = SUBSTRING(@pairs, NULLIF(CHARINDEX(@wanted, @pairs), 0) + LEN(@wanted), 6);
  RETURN CAST(LEFT(@pairs, CHARINDEX(' ', @pairs) - 1) AS int);
END;
GO

-- A URL decoded, folded and in Unicode's composed form.
CREATE FUNCTION internal.url_key(@text nvarchar(max)) RETURNS nvarchar(max) AS
BEGIN
  SET @text = internal.folded(internal.decoded(@text));
  -- The ranges that hold the marks of internal.composite.
  DECLARE @mark nvarchar(20) = N'%[' + NCHAR(768) + N'-' + NCHAR(837) + NCHAR(1619) + N'-' + NCHAR(6965) + NCHAR(12441) + NCHAR(12442) + N']%';
  DECLARE @at int = PATINDEX(@mark, @text COLLATE Latin1_General_BIN2), @code int;
  WHILE @at > 0
  BEGIN
    SET @code = internal.composite(
      UNICODE(SUBSTRING(@text COLLATE Latin1_General_BIN2, @at - 1, 1)),
      UNICODE(SUBSTRING(@text COLLATE Latin1_General_BIN2, @at, 1)));
    IF @code IS NOT NULL
    BEGIN
      SET @text = LEFT(@text COLLATE Latin1_General_BIN2, @at - 2) + NCHAR(@code)
        + SUBSTRING(@text COLLATE Latin1_General_BIN2, @at + 1, 1000000);
      SET @at = @at - 1;
    END;
    SET @at = @at + NULLIF(PATINDEX(@mark, SUBSTRING(@text COLLATE Latin1_General_BIN2, @at + 1, 1000000)), 0);
  END;
  RETURN @text;
END;
GO

-- The same for a part of a URL, without the slashes around it. LEN overlooks trailing spaces, hence the added dots.
CREATE FUNCTION internal.path_key(@text nvarchar(max)) RETURNS nvarchar(max) AS
BEGIN
  SET @text = internal.url_key(@text);
  SET @text = LEFT(@text COLLATE Latin1_General_BIN2, LEN(@text COLLATE Latin1_General_BIN2 + N'.')
    - PATINDEX(N'%[^/ ]%', REVERSE(@text COLLATE Latin1_General_BIN2) + N'.'));
  RETURN SUBSTRING(@text COLLATE Latin1_General_BIN2, PATINDEX(N'%[^/]%', @text COLLATE Latin1_General_BIN2 + N'.'), 1000000);
END;
GO

-- A login without a claims prefix such as i:0#.w| or 0#.w|.
CREATE FUNCTION internal.person_key(@text nvarchar(max)) RETURNS nvarchar(max) AS
BEGIN
  SET @text = internal.folded(@text);
  DECLARE @bar int = CHARINDEX(N'|', @text COLLATE Latin1_General_BIN2);
  IF (@bar = 5 AND LEFT(@text COLLATE Latin1_General_BIN2, 1) = N'0')
    OR (@bar = 7 AND LEFT(@text COLLATE Latin1_General_BIN2, 3) = N'i:0')
    RETURN SUBSTRING(@text COLLATE Latin1_General_BIN2, @bar + 1, 1000000);
  RETURN @text;
END;
GO

CREATE FUNCTION internal.search_key(@text nvarchar(max)) RETURNS nvarchar(max) AS
BEGIN
  SET @text = internal.folded(LTRIM(@text));
  WHILE CHARINDEX(N'  ', @text COLLATE Latin1_General_BIN2) > 0 SET @text = REPLACE(@text COLLATE Latin1_General_BIN2, N'  ', N' ');
  RETURN @text;
END;
GO

-- What a path key below a web stands for: service, asset, page or document.
CREATE FUNCTION internal.kind_of(@path nvarchar(max)) RETURNS varchar(8) AS
BEGIN
  DECLARE @parts nvarchar(max) = N'/' + @path + N'/';
  DECLARE @ending nvarchar(max) = RIGHT(@path COLLATE Latin1_General_BIN2,
    CHARINDEX(N'.', REVERSE(@path COLLATE Latin1_General_BIN2)));
  RETURN CASE
    WHEN CHARINDEX(N'/_vti_bin/', @parts COLLATE Latin1_General_BIN2)
      + CHARINDEX(N'/_api/', @parts COLLATE Latin1_General_BIN2)
      + CHARINDEX(N'.asmx/', @parts COLLATE Latin1_General_BIN2)
      + CHARINDEX(N'.svc/', @parts COLLATE Latin1_General_BIN2) > 0
      OR @ending COLLATE Latin1_General_BIN2 IN ('.axd', '.ashx', '.dll') THEN 'service'
    WHEN @ending COLLATE Latin1_General_BIN2 IN ('.gif', '.jpg', '.jpeg', '.png', '.bmp', '.ico', '.cur', '.svg', '.svgz',
      '.webp', '.avif', '.css', '.js', '.mjs', '.htc', '.class', '.woff', '.woff2', '.ttf', '.otf', '.eot', '.mid', '.wav',
      '.au', '.xml') THEN 'asset'
    WHEN @ending COLLATE Latin1_General_BIN2 IN ('', '.aspx', '.asp', '.htm', '.html')
      OR CHARINDEX(N'/', @ending COLLATE Latin1_General_BIN2) > 0 THEN 'page'
    ELSE 'document' END;
END;
GO

-- The scheme, host and port of a URL.
CREATE FUNCTION internal.origin_of(@url nvarchar(max)) RETURNS nvarchar(max) AS
BEGIN
  DECLARE @host_at int = COALESCE(NULLIF(CHARINDEX(N'//', @url COLLATE Latin1_General_BIN2), 0) + 2, 1);
  RETURN LEFT(@url COLLATE Latin1_General_BIN2, CHARINDEX(N'/', @url COLLATE Latin1_General_BIN2 + N'/', @host_at) - 1);
END;
GO

-- The host of a URL, with its port unless that is the scheme's default.
CREATE FUNCTION internal.host_of(@url nvarchar(max)) RETURNS nvarchar(max) AS
BEGIN
  SET @url = internal.origin_of(@url);
  IF @url COLLATE Latin1_General_BIN2 LIKE N'http://%:80' SET @url = LEFT(@url COLLATE Latin1_General_BIN2, LEN(@url COLLATE Latin1_General_BIN2) - 3);
  IF @url COLLATE Latin1_General_BIN2 LIKE N'https://%:443' SET @url = LEFT(@url COLLATE Latin1_General_BIN2, LEN(@url COLLATE Latin1_General_BIN2) - 4);
  RETURN SUBSTRING(@url COLLATE Latin1_General_BIN2, COALESCE(NULLIF(CHARINDEX(N'//', @url COLLATE Latin1_General_BIN2), 0) + 2, 1), 1000000);
END;
GO

-- A URL cut in two before each of its first 64 slashes, and at its end: a/b gives (a, /b) and (a/b, '').
CREATE FUNCTION internal.prefixes(@url nvarchar(max)) RETURNS TABLE AS RETURN
  WITH slashes (parts, slash_at) AS (
    SELECT 1, CAST(CHARINDEX(N'/', @url COLLATE Latin1_General_BIN2 + N'/') AS int)
    UNION ALL
    SELECT parts + 1, CAST(CHARINDEX(N'/', @url COLLATE Latin1_General_BIN2 + N'/', slash_at + 1) AS int)
    FROM slashes
    WHERE parts < 64 AND slash_at < LEN(@url COLLATE Latin1_General_BIN2 + N'.')
  )
  SELECT CAST(LEFT(@url COLLATE Latin1_General_BIN2, slash_at - 1) AS nvarchar(max)) AS prefix,
    CAST(SUBSTRING(@url COLLATE Latin1_General_BIN2, slash_at, 1000000) AS nvarchar(max)) AS rest
  FROM slashes;
GO

CREATE VIEW dbo.AutomatedPatterns AS
SELECT field, pattern,
  REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(
    CASE field WHEN 'user' THEN internal.person_key(pattern) ELSE internal.folded(pattern) END COLLATE Latin1_General_BIN2,
    '!', '!!'), '%', '!%'), '_', '!_'), '[', '!['), '*', '%') AS like_pattern
FROM internal.automated_patterns;
GO

-- 1 or 0. An agent pattern matches any part of the text, and a user pattern a person key with or without its domain.
CREATE FUNCTION internal.is_automated_agent(@agent nvarchar(max)) RETURNS int AS
BEGIN
  SET @agent = internal.folded(@agent);
  RETURN CASE WHEN EXISTS (
    SELECT 1 FROM dbo.AutomatedPatterns
    WHERE field = 'agent' AND @agent COLLATE Latin1_General_BIN2 LIKE '%' + like_pattern + '%' ESCAPE '!'
  ) THEN 1 ELSE 0 END;
END;
GO

CREATE FUNCTION internal.is_automated_user(@person nvarchar(max)) RETURNS int AS
BEGIN
  SET @person = N'\' + @person;
  RETURN CASE WHEN EXISTS (
    SELECT 1 FROM dbo.AutomatedPatterns
    WHERE field = 'user' AND @person COLLATE Latin1_General_BIN2 LIKE '%\' + like_pattern ESCAPE '!'
  ) THEN 1 ELSE 0 END;
END;
GO
