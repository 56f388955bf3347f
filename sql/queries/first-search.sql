-- Each machine's first load that had a certain source. The caller folds the names: LOWER follows the collation.
SELECT o.machine_name, MIN(o.start_time) AS start_time
FROM internal.operations AS o
JOIN internal.execution_parameter_values AS p ON p.execution_id = o.operation_id
WHERE o.operation_type = 200 AND p.parameter_name = 'sources' AND p.parameter_value LIKE @pattern ESCAPE '!'
GROUP BY o.machine_name
ORDER BY MIN(o.start_time)
