-- The answers that were too long to show at once, for cursors to read on in.
CREATE TABLE answers (
    id TEXT PRIMARY KEY,
    caller TEXT NOT NULL,
    subject TEXT NOT NULL,        -- the hash of its operation and the caller's vertical
    fields TEXT NOT NULL,         -- the hash of the `fields` that made it
    size BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    body BYTEA NOT NULL           -- UTF-8, already cut; last, so that a scan need not read it
);
CREATE INDEX answers_by_expiry ON answers (expires_at);
