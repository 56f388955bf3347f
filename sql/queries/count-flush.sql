UPDATE internal.operations SET flush_count = @flushes + 1 WHERE operation_id = @execution_id AND flush_count = @flushes
