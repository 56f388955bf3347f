SELECT day FROM internal.files WHERE (path = @path OR archive_path = @path) AND file_id IS NOT NULL
