SELECT last_id FROM internal.counters WHERE name = @name
