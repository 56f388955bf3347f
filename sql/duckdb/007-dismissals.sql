-- Dismissals that also cover what a later load finds.

-- A refused file whose path matches is dismissed at once.
CREATE TABLE internal.dismissed_patterns (
  execution_id INTEGER NOT NULL,    -- the run that added it
  pattern VARCHAR NOT NULL,
  no_loss BOOLEAN NOT NULL,         -- the person said that such files hold no hit that is not loaded
  reason VARCHAR NOT NULL
);

-- A front end that needs no log on these days.
CREATE TABLE internal.dismissed_days (
  execution_id INTEGER NOT NULL,
  front_end VARCHAR NOT NULL,       -- a server's name, or the folder that stands for one
  first_day DATE,                   -- NULL for no bound
  last_day DATE,
  reason VARCHAR NOT NULL
);

INSERT INTO internal.migrations VALUES (7, now());
