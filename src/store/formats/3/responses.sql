-- With `seen`, finding the latest identical write needs no sort.
DROP INDEX writes_by_fingerprint;
CREATE INDEX writes_by_fingerprint ON writes (caller, fingerprint, sent_at, seen);

-- The size of a long response's text. `response` then has only its start.
ALTER TABLE writes ADD COLUMN whole_size BIGINT;

-- The text of long responses, in parts, for as long as there is room.
CREATE TABLE responses (
    caller TEXT NOT NULL,
    slot TEXT NOT NULL,
    attempt TEXT NOT NULL,
    start BIGINT NOT NULL,        -- its offset in the text, in bytes
    size BIGINT NOT NULL,
    kept_at BIGINT NOT NULL,
    body BYTEA NOT NULL,          -- UTF-8, already cut
    PRIMARY KEY (caller, slot, attempt, start),
    FOREIGN KEY (caller, slot) REFERENCES writes (caller, slot) ON DELETE CASCADE
);
CREATE INDEX responses_by_age ON responses (caller, kept_at, size);
