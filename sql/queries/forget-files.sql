SELECT machine, path, archive_path FROM internal.files WHERE file_id = @file_id ORDER BY machine, path
