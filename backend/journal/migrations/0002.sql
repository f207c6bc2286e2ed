-- How to pass a proxy in front of the homeserver. Its credentials are never stored.
ALTER TABLE matrix_device ADD COLUMN cloudflare_access INTEGER NOT NULL DEFAULT 0;
ALTER TABLE matrix_device ADD COLUMN headers_file TEXT NOT NULL DEFAULT '';

-- Single values, each as JSON.
CREATE TABLE preferences (
    name   TEXT PRIMARY KEY,
    sealed INTEGER NOT NULL,
    value  BLOB NOT NULL
) STRICT;

-- Runs that the person has saved under a name.
CREATE TABLE functions (
    name       TEXT PRIMARY KEY,
    definition TEXT NOT NULL -- JSON.
) STRICT;
