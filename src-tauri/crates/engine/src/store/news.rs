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
    /// What the user typed while the model was at work.
    Request(String),
}

impl News {
    pub fn request(&self) -> Option<&str> {
        match self {
            Self::Request(request) => Some(request),
            Self::Results(_) | Self::Note(_) => None,
        }
    }
}

/// The news that one message carries, by the ids of the first and the last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct NewsRange {
    pub first: i64,
    pub last: i64,
}

impl NewsRange {
    pub fn holds(self, id: i64) -> bool {
        (self.first..=self.last).contains(&id)
    }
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

    /// Removes news that the model has been told. The requests in it join the conversation's own.
    pub fn remove_news(&self, conversation: &str, told: Option<NewsRange>) -> Queried<()> {
        let Some(NewsRange { first, last }) = told else { return Ok(()) };
        let query = "DELETE FROM news WHERE conversation = ? AND id BETWEEN ? AND ? RETURNING id, news_json";
        let mut removed: Vec<(i64, News)> =
            self.all(query, (conversation, first, last), |row| Ok((row.get(0)?, from_json(row, 1)?)))?;
        removed.sort_by_key(|(id, _)| *id);
        let requests: Vec<_> = removed.iter().filter_map(|(_, news)| news.request()).collect();
        if !requests.is_empty() {
            self.update_conversation(conversation, |stored| stored.add_request(&requests.join("\n\n")))?;
        }
        Ok(())
    }

    /// Removes a piece that the model is never to be told.
    pub fn drop_news(&self, id: i64) -> Queried<()> {
        self.execute("DELETE FROM news WHERE id = ?", [id]).map(drop)
    }

    /// Removes the requests that wait in a conversation, and gives them, oldest first.
    pub fn take_queued_requests(&self, conversation: &str) -> Queried<Vec<News>> {
        let mut requests = self.news(conversation, 0)?;
        requests.retain(|(_, news)| news.request().is_some());
        requests.into_iter().map(|(id, request)| self.drop_news(id).map(|()| request)).collect()
    }
}
