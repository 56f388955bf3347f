SELECT COUNT(*) AS "found" FROM sysssislog WHERE id > @after AND event = @event AND executionid = @executionid AND sourceid = @sourceid
