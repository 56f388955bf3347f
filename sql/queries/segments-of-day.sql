SELECT file_id, segment_no, entries FROM internal.segments WHERE day = @day AND segment_no BETWEEN @first AND @last
