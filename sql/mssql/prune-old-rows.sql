-- One batch of the SSIS package's rows. Only a table that it made can have them.
DELETE TOP (50000) FROM UsageLog WHERE file_id IS NULL AND "time" < @before
