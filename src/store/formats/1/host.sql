-- One row for each assistant that a person has connected. Deleting it ends all its tokens.
CREATE TABLE grants (
    id TEXT PRIMARY KEY,
    caller TEXT NOT NULL,
    -- JSON: who granted what to which client.
    terms TEXT NOT NULL,
    -- The person's credential for the API, sealed.
    credential TEXT NOT NULL,
    -- Until then, one replica is renewing the credential.
    renewing_until BIGINT NOT NULL,
    -- The hash of the one code or refresh token that can still be redeemed.
    next_token TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX grants_by_caller ON grants (caller, created_at);
CREATE INDEX grants_by_expiry ON grants (expires_at);

-- One row for each browser that is signed in to the console.
CREATE TABLE sessions (
    -- The hash of its cookie.
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    -- JSON: who it is, and what they may do.
    viewer TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX sessions_by_owner ON sessions (owner, expires_at);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);
