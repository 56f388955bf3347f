SELECT file_id, segment_no, entries FROM internal.segments WHERE file_id BETWEEN @first AND @last
