-- How many bytes the large stored spans come to.
SELECT coalesce(sum(least(span_end - span_start, 1048576)), 0) AS bytes
FROM internal.rejections
WHERE span_end - span_start > @least
