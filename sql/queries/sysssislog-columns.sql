SELECT id, event, computer, operator, source, sourceid, executionid, starttime, endtime, datacode, databytes, message
FROM sysssislog
WHERE 1 = 0
