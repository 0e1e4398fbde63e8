-- One row for each write that was claimed, from before it is sent until it is forgotten.
CREATE TABLE writes (
    id TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);
CREATE INDEX writes_by_expiry ON writes (expires_at);
