//! What happened without the model's hearing of it: undos, results whose message was never sent, and the requests that
//! the user typed while it was at work.
//!
//! News waits in the database. It goes with the conversation's next message of any kind, and is removed once that
//! message is known to be sent, so the model hears each piece once.

use std::collections::{BTreeMap, BTreeSet};

use codedrop_protocol::prompt::{self, Request};
use codedrop_protocol::{one_line, report};

use super::report::{message, outcomes};
use crate::Result;
use crate::services::Services;
use crate::store::{Conversation, Database, News, NewsRange, TurnRecord};
use crate::view::{ChangeSummary, Delivery};

/// The least room for one piece. What does not fit waits for the message after.
const MIN_PIECE_BYTES: usize = 500;
const MAX_PATH_CHARS: usize = 300;
const UNSENT: &str = "You have not been sent the results of an earlier reply of yours. They were:";
const STEERED: &str = "While you were at work, the user wrote this for you to follow:";

/// News in the words of one message.
#[derive(Default)]
pub(crate) struct Told {
    pub text: String,
    pub range: Option<NewsRange>,
}

/// The waiting requests with what they name, by id. They are read as late as can be, since a turn may change a file.
#[derive(Default)]
pub(crate) struct Expansions(BTreeMap<i64, Request>);

impl Expansions {
    /// A request that cannot be expanded goes as it was typed.
    pub fn of(services: &Services, conversation: &str) -> Self {
        let waiting = services.database.read(|tables| tables.news(conversation, 0)).unwrap_or_default();
        let expand = |(id, news): &(i64, News)| {
            let typed = news.request()?;
            Some((*id, services.expand(&services.workspaces.of_conversation(conversation).ok()?, typed).ok()?.request))
        };
        Self(waiting.iter().filter_map(expand).collect())
    }
}

/// The most that a request may have, to go beside results in a message of `message_bytes`.
pub(crate) fn max_request_bytes(message_bytes: usize) -> usize {
    message_bytes / 2 - STEERED.len() - "\n\n\n".len()
}

/// A request is never cut.
fn least_bytes(news: &News) -> usize {
    news.request().map_or(0, |request| STEERED.len() + request.len() + "\n\n\n".len()).max(MIN_PIECE_BYTES)
}

/// The oldest of `waiting` that fit in half of a message of `message_bytes`, and at least one.
pub(crate) fn fitting(waiting: &[(i64, News)], message_bytes: usize) -> &[(i64, News)] {
    let mut bytes = 0;
    for (count, (_, news)) in waiting.iter().enumerate() {
        bytes += least_bytes(news);
        if count > 0 && bytes > message_bytes / 2 {
            return &waiting[..count];
        }
    }
    waiting
}

pub(crate) fn range_of(taken: &[(i64, News)]) -> Option<NewsRange> {
    Some(NewsRange { first: taken.first()?.0, last: taken.last()?.0 })
}

/// Words the oldest of `waiting` in at most half of a message of `message_bytes`.
pub(crate) fn render(
    waiting: &[(i64, News)],
    expansions: &Expansions,
    find: impl Fn(&str) -> Option<TurnRecord>,
    message_bytes: usize,
) -> Told {
    let taken = fitting(waiting, message_bytes);
    let spare = (message_bytes / 2).saturating_sub(taken.iter().map(|(_, news)| least_bytes(news)).sum());
    let words = taken.iter().filter_map(|(id, news)| {
        let share = least_bytes(news) + spare / taken.len() - "\n\n".len();
        match news {
            News::Note(note) => Some(note[..note.floor_char_boundary(share)].to_owned()),
            News::Results(turn) => {
                let record = find(turn).filter(|record| !record.pruned)?;
                // The first line is the turn's marker, by which a tab would take this for the turn's own message.
                let results = report(turn, &outcomes(&record), share - UNSENT.len());
                Some(format!("{UNSENT}\n{}", results.split_once('\n')?.1))
            }
            News::Request(typed) => {
                let fit = |request| prompt::later_message(request, share - STEERED.len() - "\n".len());
                Some(format!("{STEERED}\n{}", expansions.0.get(id).map_or_else(|| typed.clone(), fit)))
            }
        }
    });
    Told { text: words.collect::<Vec<_>>().join("\n\n"), range: range_of(taken) }
}

/// Leaves out the requests and what came after them, for a message that the model is not to go on from.
pub(crate) fn keep_requests_back(waiting: &mut Vec<(i64, News)>) {
    if let Some(first) = waiting.iter().position(|(_, news)| news.request().is_some()) {
        waiting.truncate(first);
    }
}

/// The news for a message that is not a turn's.
pub(crate) fn untold(services: &Services, conversation: &Conversation) -> Result<Told> {
    let database = &services.database;
    let limit = services.workspaces.terms(conversation).turns.message_bytes(conversation.limits);
    let expansions = Expansions::of(services, &conversation.id);
    Ok(render(&uncarried(database, &conversation.id)?, &expansions, |id| Some(database.turn(id).ok()?.record), limit))
}

/// The news, less what a result that waits to be sent carries already.
pub(crate) fn uncarried(database: &Database, conversation: &str) -> Result<Vec<(i64, News)>> {
    let carried = undelivered_turn(database, conversation)?.and_then(|record| record.report.news_range);
    database.read(|tables| tables.news(conversation, carried.map_or(0, |range| range.last)))
}

pub(crate) fn undelivered_turn(database: &Database, conversation: &str) -> Result<Option<TurnRecord>> {
    let Some(latest) = database.read(|tables| tables.latest_turn(conversation, 0))? else { return Ok(None) };
    Ok(Some(database.turn(&latest)?.record).filter(TurnRecord::is_undelivered))
}

/// Gives a result that no tab has yet other news to take along.
pub(crate) fn replace_in(record: &mut TurnRecord, told: Told, message_bytes: usize) {
    record.report.news = told.text;
    record.report.news_range = told.range;
    record.message = Some(message(record, message_bytes));
}

/// The sentence about the user's undo or redo of changes to `paths`.
pub(crate) fn rewound(undone: bool, paths: &[&str]) -> String {
    let verb = if undone { "undid" } else { "redid" };
    let paths = one_line(&paths.join(", "), MAX_PATH_CHARS);
    format!("The user {verb} changes of yours. Read these again before you rely on them: {paths}")
}

/// Lets the conversations that made `changes` know that the user has undone or redone them, but for `kept` paths.
pub(crate) fn tell_of_rewind(services: &Services, changes: &[ChangeSummary], kept: &[String]) -> Result<()> {
    let mut paths: BTreeMap<(&str, bool), BTreeSet<&str>> = BTreeMap::new();
    for change in changes {
        let Some(conversation) = &change.conversation else { continue };
        let rewound = change.paths.iter().filter(|path| !kept.contains(path)).map(String::as_str);
        let more = (change.path_count > change.paths.len()).then_some("and others");
        paths.entry((conversation, change.undone)).or_default().extend(rewound.chain(more));
    }
    for ((conversation, undone), paths) in paths.into_iter().filter(|(_, paths)| !paths.is_empty()) {
        let note = News::Note(rewound(undone, &Vec::from_iter(paths)));
        let mut hearers = vec![conversation.to_owned()];
        while let Some(id) = hearers.pop() {
            let Some(hearer) = services.database.read(|tables| tables.conversation(&id))? else { continue };
            services.database.write(|tables| tables.add_news(&id, &note))?;
            refresh_waiting_message(services, &hearer)?;
            hearers.extend(hearer.successors);
        }
    }
    Ok(())
}

/// A result that no tab has yet is the next message, so it takes the news along.
fn refresh_waiting_message(services: &Services, conversation: &Conversation) -> Result<()> {
    let database = &services.database;
    let waiting = undelivered_turn(database, &conversation.id)?.filter(|_| conversation.confirms_delivery);
    let Some(waiting) = waiting else { return Ok(()) };
    let limit = services.workspaces.terms(conversation).turns.message_bytes(conversation.limits);
    let mut news = database.read(|tables| tables.news(&conversation.id, 0))?;
    if waiting.report.summary.is_some() {
        keep_requests_back(&mut news);
    }
    let expansions = Expansions::of(services, &conversation.id);
    let told = render(&news, &expansions, |id| Some(database.turn(id).ok()?.record), limit);
    database.update_turn(&waiting.id, |record| {
        (record.delivery == Delivery::Pending).then(|| replace_in(record, told, limit))
    })?;
    Ok(())
}
