SELECT COUNT(*) AS files FROM internal.files WHERE path = @path OR archive_path = @path
