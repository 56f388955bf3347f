SELECT path, row_count, first_offset, last_offset, new_hits_time FROM internal.files WHERE path_key IN (@list)
