UPDATE internal.counters SET last_id = last_id + @count WHERE name = @name
