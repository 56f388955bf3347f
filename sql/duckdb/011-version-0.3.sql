-- Version 0.3.0. Running this script also creates the views again, which have changed.

INSERT INTO internal.migrations VALUES (11, now());
