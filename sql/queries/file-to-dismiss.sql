SELECT path_key, machine, state, reason FROM internal.files WHERE path = @path OR path = @given
