SELECT path, day, state, reason, file_id, size, stamp, settings, provisional, trailing_zeros
FROM internal.files
WHERE machine = @machine
