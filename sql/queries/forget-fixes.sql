SELECT COUNT(*) AS fixes FROM internal.rejections WHERE file_id = @file_id AND state = 'fixed'
