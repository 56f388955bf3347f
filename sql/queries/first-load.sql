SELECT MIN(start_time) AS start_time FROM internal.operations WHERE operation_type = 200
