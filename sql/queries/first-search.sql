-- The first load on a machine that had a certain source.
SELECT MIN(o.start_time) AS start_time
FROM internal.operations AS o
JOIN internal.execution_parameter_values AS p ON p.execution_id = o.operation_id
WHERE o.operation_type = 200 AND LOWER(o.machine_name) = @machine
  AND p.parameter_name = 'sources' AND p.parameter_value LIKE @pattern ESCAPE '!'
