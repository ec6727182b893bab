-- How much of the file the conversation was shown.
ALTER TABLE seen ADD COLUMN lines_json TEXT NOT NULL DEFAULT '"all"';

-- What the user has ticked and typed in the dialog of a turn that waits.
ALTER TABLE replies ADD COLUMN draft_json TEXT;

-- The results so far of each turn that is not done. A finished turn holds them in its own row.
CREATE TABLE results (
    turn TEXT NOT NULL,
    position INTEGER NOT NULL,
    result_json TEXT NOT NULL,
    PRIMARY KEY (turn, position)
);

-- What a conversation's model has yet to be told. An id is never used again, since receipts name it.
CREATE TABLE news (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL,
    news_json TEXT NOT NULL
);
CREATE INDEX news_by_conversation ON news (conversation, id);

-- SQLite checks the structure of its file, and not what a row says.
ALTER TABLE changes ADD COLUMN checksum TEXT;

-- A command that is running, and whose changes are being recorded.
CREATE TABLE recordings (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    next_index TEXT, -- the file in the project's snapshots that takes the place of its index
    note_json TEXT NOT NULL
);

-- What a project's folder is known by, whatever its path.
ALTER TABLE projects ADD COLUMN identity_json TEXT;
CREATE INDEX projects_by_root ON projects (root);

-- The check command that the user chose in the app.
ALTER TABLE projects ADD COLUMN check_command TEXT;

-- The allow rules that count in their plain reading, as a glob or a prefix, and not only as a regex.
CREATE TABLE confirmed_rules (
    project TEXT NOT NULL,
    rule TEXT NOT NULL,
    PRIMARY KEY (project, rule)
);

-- One request, and all that followed from it.
CREATE TABLE tasks (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    project TEXT NOT NULL,
    conversation TEXT NOT NULL,
    active_at INTEGER, -- NULL while it has no text to prune
    state_json TEXT NOT NULL,
    request TEXT NOT NULL
);
CREATE INDEX tasks_by_project ON tasks (project, seq);
CREATE INDEX tasks_by_age ON tasks (active_at) WHERE active_at IS NOT NULL;

-- A task's request, paths and commands in lower case, each once, for the search.
CREATE TABLE task_terms (
    task INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (task, text)
) WITHOUT ROWID;

-- The engine fills these in for what an earlier format stored.
ALTER TABLE turns ADD COLUMN task TEXT;
CREATE INDEX turns_by_task ON turns (task, seq);
ALTER TABLE changes ADD COLUMN task TEXT;
ALTER TABLE changes ADD COLUMN takes_all_back INTEGER NOT NULL DEFAULT 0;
CREATE INDEX changes_by_task ON changes (task, id, undone, takes_all_back, bytes);
CREATE INDEX changes_taking_all_back ON changes (task, id) WHERE takes_all_back AND undone IS NULL;
