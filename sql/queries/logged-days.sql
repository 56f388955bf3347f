SELECT DISTINCT day FROM internal.logs
