-- Append-only. What a lab has settled: its profile, approvals, fonts, dismissed flags. A key's latest row holds.
CREATE TABLE lab_records (
    audit BIGINT NOT NULL,
    topic TEXT NOT NULL,
    key TEXT NOT NULL,
    data TEXT NOT NULL -- JSON; null removes the key
);

-- Saved findings cite a collection by the name that it had, so each former name still leads to it.
ALTER TABLE collections ADD COLUMN former_names TEXT DEFAULT '[]'; -- JSON
ALTER TABLE collections ADD COLUMN retired BOOLEAN DEFAULT false;
-- Counts changes to the name, note and retirement. They make no revision, so models and validations still hold.
ALTER TABLE collections ADD COLUMN edition INTEGER DEFAULT 0;
