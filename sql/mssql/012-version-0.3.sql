-- Version 0.3.0. Running this script also creates the views again, which have changed.

INSERT INTO internal.migrations (version, applied_time) VALUES (12, SYSDATETIMEOFFSET());
