-- How many bytes the large stored spans come to, and the logs whose records are large.
SELECT
  (SELECT coalesce(sum(least(span_end - span_start, 1048576)), 0) FROM internal.rejections WHERE span_end - span_start > @least)
  + (SELECT coalesce(sum(last_offset), 0) FROM internal.logs WHERE row_count > 0 AND last_offset > record_count * @least)
  AS bytes
