-- The callers who have written with a token from one file, command or login.
CREATE TABLE holders (
    source TEXT NOT NULL,         -- a hash of where the token comes from
    caller TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (source, caller)
);
CREATE INDEX holders_by_expiry ON holders (expires_at);
