//! Each file as a conversation last saw it.

use codedrop_files::Hash;
use codedrop_history::{from_json, to_json};
use serde::{Deserialize, Serialize};

use super::{Queried, Tables};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Seen {
    pub hash: Hash,
    pub lines: ShownLines,
}

/// How much of a file the model knows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ShownLines {
    All,
    /// It read a part: the first and the last line of each run, in order.
    Runs(Vec<(u64, u64)>),
    /// It edited the file, and never read it.
    Unread,
}

impl Tables<'_> {
    pub fn seen(&self, conversation: &str, path: &str) -> Queried<Option<Seen>> {
        let query = "SELECT hash, lines_json FROM seen WHERE conversation = ? AND path = ?";
        self.first(query, (conversation, path), |row| Ok(Seen { hash: row.get(0)?, lines: from_json(row, 1)? }))
    }

    pub fn set_seen(&self, conversation: &str, path: &str, seen: Option<&Seen>) -> Queried<()> {
        match seen {
            Some(Seen { hash, lines }) => self.execute(
                "INSERT OR REPLACE INTO seen VALUES (?, ?, ?, ?)",
                (conversation, path, hash, to_json(lines)?),
            ),
            None => self.execute("DELETE FROM seen WHERE conversation = ? AND path = ?", (conversation, path)),
        }
        .map(drop)
    }
}
