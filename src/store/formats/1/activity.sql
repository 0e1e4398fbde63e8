-- One row for each call. What nothing filters on is in `facts`, to keep an insert cheap.
CREATE TABLE activity (
    id TEXT PRIMARY KEY,          -- sorts by the time at which the call began
    caller TEXT NOT NULL,
    name TEXT NOT NULL,           -- the credential's
    operation TEXT NOT NULL,
    writes BIGINT NOT NULL,
    outcome TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    facts TEXT NOT NULL,          -- JSON
    payloads TEXT                 -- JSON, only with --log-payloads
);
CREATE INDEX activity_by_caller ON activity (caller, id);
CREATE INDEX activity_by_expiry ON activity (expires_at);
