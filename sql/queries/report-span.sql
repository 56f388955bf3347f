SELECT CAST(MIN(hit_time) AS date) AS first_day, CAST(MAX(hit_time) AS date) AS last_day FROM Hits
