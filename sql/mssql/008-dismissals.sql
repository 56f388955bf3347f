-- Dismissals that also cover what a later load finds.

-- A refused file whose path matches is dismissed at once.
CREATE TABLE internal.dismissed_patterns (
  execution_id int NOT NULL,        -- the run that added it
  pattern nvarchar(max) NOT NULL,
  no_loss bit NOT NULL,             -- the person said that such files hold no hit that is not loaded
  reason nvarchar(max) NOT NULL
);

-- A front end that needs no log on these days.
CREATE TABLE internal.dismissed_days (
  execution_id int NOT NULL,
  front_end nvarchar(max) NOT NULL, -- a server's name, or the folder that stands for one
  first_day date NULL,              -- NULL for no bound
  last_day date NULL,
  reason nvarchar(max) NOT NULL
);
GO

GRANT SELECT, INSERT, DELETE ON internal.dismissed_patterns TO etl_loader;
GRANT SELECT, INSERT, DELETE ON internal.dismissed_days TO etl_loader;
-- A report needs these to tell which days are missing.
GRANT SELECT ON internal.dismissed_days TO etl_reader;
GO

INSERT INTO internal.migrations (version, applied_time) VALUES (8, SYSDATETIMEOFFSET());
