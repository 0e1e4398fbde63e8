-- When a setter was claimed, in microseconds, until its caller next reads.
ALTER TABLE writes ADD COLUMN no_read_since BIGINT;
UPDATE writes SET no_read_since = sent_at * 1000;
CREATE INDEX writes_before_any_read ON writes (caller) WHERE no_read_since IS NOT NULL;

-- As in `writes`. From this format on, any `kind` above 0 is a change.
ALTER TABLE changes ADD COLUMN attempt TEXT;
DROP INDEX changes_but_creations;

-- The hashes of the `params` and the `body` that a long answer was given to.
ALTER TABLE answers ADD COLUMN params TEXT;
ALTER TABLE answers ADD COLUMN request_body TEXT;
