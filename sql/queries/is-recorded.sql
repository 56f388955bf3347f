SELECT operation_id FROM internal.operations WHERE operation_id = @operation_id AND execution_guid = @execution_guid
