-- No foreign keys: DuckDB's block updates that curation needs. Times are ISO 8601 text in UTC.
-- Columns that hold JSON are text, so that their bytes, and the digests over them, never change.

CREATE TABLE collections (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    revision INTEGER NOT NULL,
    stamp TEXT NOT NULL,    -- hash of the audit entry that made this revision
    settings TEXT NOT NULL, -- JSON: its own defaults for options, and its units
    note TEXT NOT NULL,
    indexed TEXT NOT NULL,  -- the extractor whose points are in `points`
    sources INTEGER NOT NULL,
    measurements INTEGER NOT NULL
);

-- A row of the next two tables holds from revision `since` up to, and not including, `until`.
CREATE TABLE sources (
    collection INTEGER NOT NULL,
    since INTEGER NOT NULL,
    until INTEGER,
    label TEXT NOT NULL,
    columns TEXT NOT NULL -- JSON
);

CREATE TABLE measurements (
    collection INTEGER NOT NULL,
    since INTEGER NOT NULL,
    until INTEGER,
    id BIGINT NOT NULL,
    retired BOOLEAN NOT NULL,
    label TEXT NOT NULL,
    specimen TEXT NOT NULL,
    item TEXT NOT NULL,
    part INTEGER,
    content TEXT NOT NULL, -- hash of the reading and of what changes how it is read
    files TEXT NOT NULL,   -- JSON: role to name and SHA-256
    columns TEXT NOT NULL  -- JSON
);

CREATE TABLE originals (
    sha256 TEXT NOT NULL
);

-- The next two tables can be computed again from the originals.
CREATE TABLE features (
    extractor TEXT NOT NULL,
    content TEXT NOT NULL,
    arrays BLOB NOT NULL -- safetensors
);

-- The points of current references, written in spatial order so that a look-up skips most of the table.
CREATE TABLE points (
    collection INTEGER NOT NULL,
    measurement BIGINT NOT NULL,
    label TEXT NOT NULL,
    rank INTEGER NOT NULL,
    x DOUBLE NOT NULL,
    y DOUBLE NOT NULL
);

-- Append-only. Each entry's hash covers its fields and the hash before it.
CREATE TABLE audit (
    number BIGINT NOT NULL,
    time TEXT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    summary TEXT NOT NULL,
    collection INTEGER,
    revision INTEGER,
    digest TEXT NOT NULL, -- of the rows that the action wrote
    hash TEXT NOT NULL
);

-- Append-only. Who did it and when are in the audit entry.
CREATE TABLE validations (
    audit BIGINT NOT NULL,
    collection INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    key TEXT NOT NULL, -- the method, its version and its settings
    data TEXT NOT NULL -- JSON
);

-- Append-only. A case is the sum of its events.
CREATE TABLE case_events (
    audit BIGINT NOT NULL,
    number TEXT NOT NULL,
    action TEXT NOT NULL,
    words TEXT NOT NULL, -- what a search looks through
    data TEXT NOT NULL   -- JSON
);

-- Append-only. A user's latest row holds.
CREATE TABLE roles (
    audit BIGINT NOT NULL,
    name TEXT NOT NULL,
    data TEXT NOT NULL -- the role; empty for none
);
