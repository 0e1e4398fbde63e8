-- The grant through which a call was held. Once that is gone, its state becomes `cancelled`.
ALTER TABLE approvals ADD COLUMN connection TEXT;
ALTER TABLE approvals ADD COLUMN assistant TEXT;
UPDATE approvals SET connection = (
    SELECT id FROM grants WHERE caller = approvals.caller AND created_at <= approvals.held_at
    ORDER BY created_at DESC LIMIT 1
);
CREATE INDEX approvals_by_connection ON approvals (state, connection);

-- What it counts for against the quotas, in bytes.
ALTER TABLE approvals ADD COLUMN size BIGINT;
UPDATE approvals SET size = COALESCE(length(arguments) + length(request), 0);
CREATE INDEX approvals_by_size ON approvals (caller, state, expires_at, size);

-- JSON: `arguments` without its sensitive values, if it has any. It takes their place after a decision.
ALTER TABLE approvals ADD COLUMN masked TEXT;
UPDATE approvals SET masked = '{"params":{}}';
-- JSON: the records that its ids stand for.
ALTER TABLE approvals ADD COLUMN records TEXT;
-- JSON: what came of the latest attempt to send it.
ALTER TABLE approvals ADD COLUMN delivery TEXT;
-- The start of the API's answer, if that was an error.
ALTER TABLE approvals ADD COLUMN answer TEXT;

-- How the wait of a held call ended.
ALTER TABLE activity ADD COLUMN decision TEXT;
CREATE INDEX activity_of_held_calls ON activity (caller, outcome) WHERE outcome = 'held';
-- How many calls the row stands for, where refusals were counted.
ALTER TABLE activity ADD COLUMN calls BIGINT;

-- When its assistant last made a request, to the minute.
ALTER TABLE grants ADD COLUMN used_at BIGINT;
