-- Columns marked "sealed" are encrypted with the store's key.

-- Where the store's key is kept. One row.
CREATE TABLE store_key (
    only    INTEGER PRIMARY KEY CHECK (only = 1),
    place   TEXT NOT NULL CHECK (place IN ('keyring', 'file')),
    account TEXT NOT NULL, -- The keyring entry's name.
    proof   BLOB NOT NULL  -- Sealed; tells the right key from a wrong one.
) STRICT;

-- Each paired requester and agent, with the controller device that speaks for them.
CREATE TABLE callers (
    controller_user   TEXT NOT NULL,
    controller_device TEXT NOT NULL,
    controller_key    TEXT NOT NULL,
    requester         TEXT NOT NULL,
    agent             TEXT NOT NULL,
    grant_json        TEXT NOT NULL,
    UNIQUE (controller_user, requester, agent)
) STRICT;

-- This computer's Matrix device. One row.
CREATE TABLE matrix_device (
    only       INTEGER PRIMARY KEY CHECK (only = 1),
    homeserver TEXT NOT NULL,
    user_id    TEXT NOT NULL,
    device_id  TEXT NOT NULL,
    ed25519    TEXT NOT NULL,
    token      BLOB NOT NULL, -- Sealed.
    account    BLOB NOT NULL, -- Sealed Olm account.
    published  INTEGER NOT NULL DEFAULT 0,
    sync_token TEXT NOT NULL DEFAULT ''
) STRICT;

-- The Curve25519 key that each pinned Ed25519 key has signed.
CREATE TABLE matrix_peers (
    ed25519    TEXT PRIMARY KEY,
    curve25519 TEXT NOT NULL
) STRICT;

CREATE TABLE matrix_sessions (
    session_id TEXT PRIMARY KEY,
    curve25519 TEXT NOT NULL,
    recency    INTEGER NOT NULL, -- The highest is the session to send on.
    session    BLOB NOT NULL     -- Sealed.
) STRICT;

-- Events, already Olm-encrypted, that the homeserver has not taken yet.
CREATE TABLE matrix_outbox (
    id             INTEGER PRIMARY KEY,
    transaction_id TEXT NOT NULL,
    body           BLOB NOT NULL
) STRICT;

CREATE TABLE commands (
    id         INTEGER PRIMARY KEY,
    origin     TEXT NOT NULL, -- Request ids are unique within an origin.
    request_id TEXT NOT NULL,
    caller     TEXT NOT NULL,
    digest     BLOB NOT NULL,
    state      TEXT NOT NULL CHECK (state IN ('queued', 'started', 'completed')),
    body       BLOB NOT NULL, -- Sealed: the command, and once completed its reply instead.
    UNIQUE (origin, request_id)
) STRICT;
CREATE INDEX commands_unfinished ON commands (id) WHERE state != 'completed';

-- The highest sequence number admitted in each session.
CREATE TABLE sequence_marks (
    id       INTEGER PRIMARY KEY,
    origin   TEXT NOT NULL,
    session  TEXT NOT NULL,
    sequence INTEGER NOT NULL,
    UNIQUE (origin, session)
) STRICT;

CREATE TABLE audit (
    id          INTEGER PRIMARY KEY,
    time_ms     INTEGER NOT NULL,
    caller      TEXT NOT NULL,
    door        TEXT NOT NULL,
    action      TEXT NOT NULL,
    decision    TEXT NOT NULL,
    outcome     TEXT NOT NULL,
    duration_ms INTEGER NOT NULL
) STRICT;
