-- Times are milliseconds since 1970. A secret is stored as its SHA-256.

CREATE TABLE tokens (
    name TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    created BIGINT NOT NULL,
    revoked BIGINT
);

-- A session's id counts only together with the token that made it.
CREATE TABLE sessions (
    owner TEXT NOT NULL,
    id TEXT NOT NULL,
    version BIGINT NOT NULL,
    active BIGINT NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (owner, id)
);

CREATE TABLE notes (
    owner TEXT NOT NULL,
    session TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (owner, session, key)
);

-- The audit trail. `request` recognises a retry, which is answered with `reply`.
CREATE TABLE events (
    id {serial},
    time BIGINT NOT NULL,
    owner TEXT NOT NULL,
    session TEXT NOT NULL,
    outcome TEXT NOT NULL,
    subject TEXT NOT NULL,
    reason TEXT NOT NULL,
    request TEXT UNIQUE,
    reply TEXT
);
