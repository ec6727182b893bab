//! Requests that the user types while the model is at work.
//!
//! Such a request is news: the next result carries it, at any door. If the task ends or is stopped first, it stays
//! queued. A door then sends it by [`Engine::prepare_queued`], or withdraws it and treats it as newly typed.

use super::Engine;
use super::messages::with_news;
use crate::Result;
use crate::store::{News, TurnRecord};
use crate::turn::news::{self, Expansions, Told};
use crate::view::{Delivery, Error, ErrorCode, Event, Outgoing, QueuedRequest};

const MAX_QUEUED: usize = 20;

impl Engine {
    /// Queues a request for the conversation's next result. One that is queued already is not queued twice.
    pub fn steer(&self, conversation: &str, request: &str) -> Result<()> {
        let request = request.trim();
        let stored = self.database().conversation(conversation)?;
        let max_bytes = news::max_request_bytes(self.message_bytes(&stored));
        if request.is_empty() {
            return Err(Error::new(ErrorCode::Invalid, "The request is empty. Type what the model is to do."));
        } else if request.len() > max_bytes {
            let message = format!(
                "The request has more than the {max_bytes} bytes that can go with a result. Send it when the task has ended."
            );
            return Err(Error::new(ErrorCode::TooLarge, message));
        }
        // An unknown skill is refused now, while the user still has the text.
        self.conversation_workspace(conversation)?.expand(request)?;
        let has_room = self.database().write(|tables| {
            let waiting = tables.news(conversation, 0)?;
            let queued: Vec<_> = waiting.iter().filter_map(|(_, news)| news.request()).collect();
            if queued.contains(&request) {
                return Ok(true);
            } else if queued.len() >= MAX_QUEUED {
                return Ok(false);
            }
            tables.add_term(stored.task(), request)?;
            tables.add_news(conversation, &News::Request(request.into())).map(|()| true)
        })?;
        if !has_room {
            let message =
                format!("{MAX_QUEUED} requests are queued already. Withdraw one, or wait until they have gone.");
            return Err(Error::new(ErrorCode::TooLarge, message));
        }
        self.emit(Event::Queue { conversation: conversation.into() });
        Ok(())
    }

    /// The requests that the model has yet to get, oldest first.
    pub fn queued_requests(&self, conversation: &str) -> Result<Vec<QueuedRequest>> {
        self.database().conversation(conversation)?;
        let result = news::undelivered_turn(self.database(), conversation)?;
        let claimed = result.filter(|record| record.delivery == Delivery::Claimed);
        let queued = |(id, news): (i64, News)| {
            let leaving = claimed.as_ref().is_some_and(|record| carries(record, id));
            Some(QueuedRequest { id, request: news.request()?.into(), leaving })
        };
        Ok(self.database().read(|tables| tables.news(conversation, 0))?.into_iter().filter_map(queued).collect())
    }

    /// Takes a request out of the queue, and gives its text. Fails with `Stale` if it has gone, or is on its way.
    pub fn withdraw_request(&self, conversation: &str, id: i64) -> Result<String> {
        let stored = self.database().conversation(conversation)?;
        let limit = self.message_bytes(&stored);
        let expansions = Expansions::of(self.services(), conversation);
        // One write, so that no turn ends and no tab claims in between.
        let withdrawn = self.database().write(|tables| {
            let mut waiting = tables.news(conversation, 0)?;
            let Some(place) = waiting.iter().position(|(other, _)| *other == id) else { return Ok(None) };
            let (_, News::Request(request)) = waiting.remove(place) else { return Ok(None) };
            let latest = tables.latest_turn(conversation, 0)?.map(|turn| tables.turn_record(&turn)).transpose()?;
            let mut carrier = latest.flatten().filter(|record| record.is_undelivered() && carries(record, id));
            if let Some(record) = &mut carrier {
                if record.delivery == Delivery::Claimed {
                    return Ok(None);
                }
                let told = news::render(&waiting, &expansions, |turn| tables.turn_record(turn).ok().flatten(), limit);
                news::replace_in(record, told, limit);
                tables.replace_turn(record, 1)?;
            }
            tables.drop_news(id)?;
            Ok(Some((request, carrier)))
        })?;
        let Some((request, carrier)) = withdrawn else {
            return Err(Error::new(
                ErrorCode::Stale,
                "That request has gone to the model. Send another to correct it.",
            ));
        };
        if let Some(record) = carrier {
            self.emit(Event::Turn { project: stored.project, turn: record.id });
        }
        self.emit(Event::Queue { conversation: conversation.into() });
        Ok(request)
    }

    /// The message for the queued requests that no result carries, if there are any. It goes behind a result that
    /// waits to be sent, and they stay queued until [`Self::told`] gets the receipt.
    ///
    /// If the task has ended, they are a request of their own, as in [`Self::prepare_follow_up`].
    pub fn prepare_queued(&self, conversation: &str) -> Result<Option<Outgoing>> {
        let database = self.database();
        let limit = self.message_bytes(&database.conversation(conversation)?);
        let waiting = news::uncarried(database, conversation)?;
        if waiting.iter().all(|(_, news)| news.request().is_none()) {
            return Ok(None);
        }
        let taken = news::fitting(&waiting, limit);
        let requests: Vec<_> = taken.iter().filter_map(|(_, news)| news.request()).collect();
        let work_goes_on =
            news::undelivered_turn(database, conversation)?.is_some_and(|it| it.report.summary.is_none());
        if work_goes_on || requests.is_empty() {
            return Ok(Some(with_news(self.untold(conversation)?, String::new())));
        }
        let others: Vec<_> = taken.iter().filter(|(_, news)| news.request().is_none()).cloned().collect();
        let text = news::render(&others, &Expansions::default(), |id| Some(database.turn(id).ok()?.record), limit).text;
        self.prepare_request(conversation, &requests.join("\n\n"), Told { text, range: news::range_of(taken) })
            .map(Some)
    }
}

fn carries(record: &TurnRecord, news: i64) -> bool {
    record.report.news_range.is_some_and(|range| range.holds(news))
}
