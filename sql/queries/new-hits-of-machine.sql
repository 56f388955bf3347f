SELECT path, new_hits_time FROM internal.files WHERE machine = @machine AND new_hits_time IS NOT NULL
