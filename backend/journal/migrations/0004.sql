-- The digests of the newest Olm messages that were decrypted.
CREATE TABLE matrix_heard (
    id     INTEGER PRIMARY KEY,
    digest BLOB NOT NULL
) STRICT;

CREATE INDEX commands_by_origin ON commands (origin, id);
