-- The undeclared parameters of a next page, which a call may give since the API did.
CREATE TABLE next_pages (
    id TEXT PRIMARY KEY,          -- a hash of the caller, the operation and the parameters
    expires_at BIGINT NOT NULL
);
CREATE INDEX next_pages_by_expiry ON next_pages (expires_at);
