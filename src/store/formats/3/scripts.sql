-- A run of a script that writes.
CREATE TABLE scripts (
    id TEXT PRIMARY KEY,          -- also the seed of its random numbers
    caller TEXT NOT NULL,
    slot TEXT NOT NULL,           -- the hash of its key if it has one, else that of its code
    code TEXT NOT NULL,           -- a hash
    cuts TEXT NOT NULL,           -- a hash of what decided which fields were cut from its answers
    began_at BIGINT NOT NULL,
    is_asked_again BIGINT NOT NULL,
    owner TEXT,                   -- the attempt that is running it
    size BIGINT NOT NULL,         -- the bytes of its steps
    answer TEXT,                  -- JSON, once it has finished
    finished_at BIGINT,
    seen BIGINT,                  -- its caller's latest turn when it finished
    expires_at BIGINT NOT NULL,
    UNIQUE (caller, slot)
);
CREATE INDEX scripts_by_code ON scripts (caller, code);
CREATE INDEX scripts_by_expiry ON scripts (expires_at);

-- What an unfinished run has been told, in order.
CREATE TABLE steps (
    script TEXT NOT NULL REFERENCES scripts (id) ON DELETE CASCADE,
    position BIGINT NOT NULL,
    step TEXT NOT NULL,           -- JSON
    PRIMARY KEY (script, position)
);

ALTER TABLE approvals ADD COLUMN script TEXT;
