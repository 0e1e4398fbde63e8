-- The calls that were held for a person to decide.
CREATE TABLE approvals (
    id TEXT PRIMARY KEY,
    caller TEXT NOT NULL,
    slot TEXT NOT NULL,           -- as in `writes`
    fingerprint TEXT NOT NULL,
    state TEXT NOT NULL,          -- pending, approved, denied or sent
    name TEXT NOT NULL,           -- the credential's
    operation TEXT NOT NULL,
    reason TEXT NOT NULL,
    held_at BIGINT NOT NULL,
    decided_by TEXT,
    expires_at BIGINT NOT NULL,
    arguments TEXT,               -- JSON, until it is sent or denied
    request TEXT                  -- JSON, likewise
);
CREATE INDEX approvals_by_slot ON approvals (caller, slot);
CREATE INDEX approvals_by_fingerprint ON approvals (caller, fingerprint);
CREATE INDEX approvals_by_state ON approvals (state, caller);
CREATE INDEX approvals_by_expiry ON approvals (expires_at);

-- What went straight out under each approval rule, for as long as the rule's window.
CREATE TABLE tallies (
    attempt TEXT NOT NULL,        -- as in `writes`
    rule TEXT NOT NULL,           -- a hash of the rule and the caller
    value TEXT NOT NULL,          -- a hash of the value that is counted, else the attempt
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (attempt, rule, value)
);
CREATE INDEX tallies_by_rule ON tallies (rule, expires_at);
CREATE INDEX tallies_by_expiry ON tallies (expires_at);
