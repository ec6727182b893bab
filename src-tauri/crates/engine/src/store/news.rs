//! What a conversation's model has yet to be told.

use codedrop_history::{from_json, to_json};
use serde::{Deserialize, Serialize};

use super::{Queried, Tables};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum News {
    /// The results of this turn, whose own message was never sent.
    Results(String),
    /// A sentence of ours, as about an undo.
    Note(String),
}

/// The news that one message carries, by the ids of the first and the last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct NewsRange {
    pub first: i64,
    pub last: i64,
}

impl Tables<'_> {
    pub fn add_news(&self, conversation: &str, news: &News) -> Queried<()> {
        self.execute("INSERT INTO news (conversation, news_json) VALUES (?, ?)", (conversation, to_json(news)?))
            .map(drop)
    }

    /// The news with ids above `after`, oldest first.
    pub fn news(&self, conversation: &str, after: i64) -> Queried<Vec<(i64, News)>> {
        let query = "SELECT id, news_json FROM news WHERE conversation = ? AND id > ? ORDER BY id";
        self.all(query, (conversation, after), |row| Ok((row.get(0)?, from_json(row, 1)?)))
    }

    /// Removes the results of a turn whose own message was sent after all.
    pub fn remove_news_of_turn(&self, conversation: &str, turn: &str) -> Queried<()> {
        let values = (conversation, to_json(&News::Results(turn.into()))?);
        self.execute("DELETE FROM news WHERE conversation = ? AND news_json = ?", values).map(drop)
    }

    /// Removes news that the model has been told.
    pub fn remove_news(&self, conversation: &str, told: Option<NewsRange>) -> Queried<()> {
        let Some(NewsRange { first, last }) = told else { return Ok(()) };
        self.execute("DELETE FROM news WHERE conversation = ? AND id BETWEEN ? AND ?", (conversation, first, last))
            .map(drop)
    }
}
