CREATE TABLE approvals (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    expires BIGINT NOT NULL,
    petition TEXT NOT NULL,
    standing TEXT NOT NULL,
    answered_by TEXT
);

CREATE INDEX approvals_by_expiry ON approvals (expires);

-- Who is signed in to the page.
CREATE TABLE sign_ins (
    digest TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    expires BIGINT NOT NULL
);
