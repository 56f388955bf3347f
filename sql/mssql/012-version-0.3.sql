-- Version 0.3.0. Running this script also creates the views again, which have changed.

-- An import marks the folders among the documents, once it has them all.
GRANT UPDATE ON internal.inventory_documents TO etl_loader;

INSERT INTO internal.migrations (version, applied_time) VALUES (12, SYSDATETIMEOFFSET());
