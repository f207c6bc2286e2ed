-- Callers can also be peers and devices. A column that a kind has no use for is empty.
ALTER TABLE callers RENAME TO earlier_callers;

CREATE TABLE callers (
    kind              TEXT NOT NULL CHECK (kind IN ('mindroom', 'local', 'peer', 'device')),
    controller_user   TEXT NOT NULL,
    controller_device TEXT NOT NULL,
    controller_key    TEXT NOT NULL,
    requester         TEXT NOT NULL,
    agent             TEXT NOT NULL,
    key               TEXT NOT NULL, -- A peer's key, or a device's id.
    name              TEXT NOT NULL,
    paired_s          INTEGER NOT NULL,
    delegate          INTEGER NOT NULL,
    grant_json        TEXT NOT NULL,
    UNIQUE (kind, controller_user, requester, agent, key)
) STRICT;

INSERT INTO callers
SELECT iif(controller_user = '', 'local', 'mindroom'), controller_user, controller_device, controller_key,
       requester, agent, '', '', 0, 0, grant_json
FROM earlier_callers ORDER BY rowid;

DROP TABLE earlier_callers;
