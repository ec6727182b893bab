-- Times are milliseconds since 1970. Columns that end in _json hold JSON.

CREATE TABLE projects (
    id TEXT PRIMARY KEY, -- from the hash of root, so its backups are found without this table
    root TEXT NOT NULL,
    added INTEGER NOT NULL DEFAULT 0, -- browsers are offered it
    listed INTEGER NOT NULL DEFAULT 1, -- 0 once the user has removed it
    mode TEXT,
    trusted TEXT -- the fingerprint of what the user trusted
);

CREATE TABLE rules (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    conversation TEXT NOT NULL, -- empty for the whole project
    verdict_json TEXT NOT NULL,
    rule TEXT NOT NULL,
    UNIQUE (project, conversation, verdict_json, rule)
);

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value_json TEXT NOT NULL
);

CREATE TABLE clients (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    paired_at INTEGER NOT NULL,
    token_in_file INTEGER NOT NULL
);

CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    state_json TEXT NOT NULL
);

-- The hash of each file as a conversation last read or wrote it.
CREATE TABLE seen (
    conversation TEXT NOT NULL,
    path TEXT NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (conversation, path)
) WITHOUT ROWID;

CREATE TABLE turns (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    project TEXT NOT NULL,
    conversation TEXT NOT NULL,
    reply_id TEXT NOT NULL,
    stream_id TEXT, -- the reply's own id, once it is known for a turn that was read from the page
    answers TEXT,
    owner TEXT, -- the process that runs it, until it is done
    revision INTEGER NOT NULL DEFAULT 0,
    state_json TEXT NOT NULL,
    UNIQUE (conversation, reply_id)
);
CREATE INDEX turns_by_project ON turns (project, seq);
CREATE INDEX turns_by_conversation ON turns (conversation, seq);
CREATE INDEX turns_unfinished ON turns (owner) WHERE owner IS NOT NULL;

-- The text of each reply whose turn is not done.
CREATE TABLE replies (
    turn TEXT PRIMARY KEY,
    text TEXT NOT NULL
);

CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    conversation TEXT,
    turn TEXT,
    created_at INTEGER NOT NULL,
    undoable INTEGER NOT NULL,
    undone INTEGER, -- its place in the order of undoing
    bytes INTEGER NOT NULL,
    summary_json TEXT NOT NULL,
    record_json TEXT NOT NULL
);
CREATE INDEX changes_by_project ON changes (project, id);
CREATE INDEX changes_by_turn ON changes (turn);
CREATE INDEX changes_undone ON changes (project, undone) WHERE undone IS NOT NULL;

-- Which contents each change needs, for a file's versions and for pruning.
CREATE TABLE versions (
    change INTEGER NOT NULL,
    project TEXT NOT NULL,
    path TEXT NOT NULL,
    hash TEXT NOT NULL
);
CREATE INDEX versions_by_change ON versions (change);
CREATE INDEX versions_by_path ON versions (project, path);
CREATE INDEX versions_by_hash ON versions (hash);

-- A commit that has begun and not finished.
CREATE TABLE journal (
    project TEXT PRIMARY KEY,
    plan_json TEXT NOT NULL
);
