-- The latest write in each of a caller's slots, from before it is sent until it is forgotten.
CREATE TABLE writes (
    caller TEXT NOT NULL,
    slot TEXT NOT NULL,           -- the hash of its idempotency_key, else its fingerprint
    fingerprint TEXT NOT NULL,    -- the hash of its operation, params and body
    attempt TEXT NOT NULL,        -- who sends it now, or sent it last
    header TEXT NOT NULL,         -- its Idempotency-Key
    state TEXT NOT NULL,          -- see `State` in src/replay
    seen BIGINT NOT NULL,         -- the caller's latest turn in `changes` when it was claimed
    sent_at BIGINT NOT NULL,
    lease_ends_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    response TEXT,                -- JSON, already cut
    PRIMARY KEY (caller, slot)
);
CREATE INDEX writes_by_fingerprint ON writes (caller, fingerprint, sent_at);
CREATE INDEX writes_by_expiry ON writes (expires_at);

-- What each caller's writes did to the API, in order. It tells a retry from a new wish.
CREATE TABLE changes (
    caller TEXT NOT NULL,
    turn BIGINT NOT NULL,
    fingerprint TEXT NOT NULL,
    kind BIGINT NOT NULL,         -- 0: nothing after all, 1: a creation, 2: any other change
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (caller, turn)
);
CREATE INDEX changes_but_creations ON changes (caller, turn) WHERE kind = 2;
CREATE INDEX changes_by_expiry ON changes (expires_at);
