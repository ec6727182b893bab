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
