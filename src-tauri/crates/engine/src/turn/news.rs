//! What happened without the model's hearing of it: undos, and results whose message was never sent.
//!
//! News waits in the database. It goes with the conversation's next message of any kind, and is removed once that
//! message is known to be sent, so the model hears each piece once.

use std::collections::{BTreeMap, BTreeSet};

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

/// News in the words of one message.
#[derive(Default)]
pub(crate) struct Told {
    pub text: String,
    pub range: Option<NewsRange>,
}

/// Words the oldest of `waiting` in at most half of a message of `message_bytes`.
pub(super) fn render(waiting: &[(i64, News)], find: impl Fn(&str) -> Option<TurnRecord>, message_bytes: usize) -> Told {
    let room = message_bytes / 2;
    let taken = &waiting[..waiting.len().min(room / MIN_PIECE_BYTES)];
    let (Some((first, _)), Some((last, _))) = (taken.first(), taken.last()) else { return Told::default() };
    let share = room / taken.len() - "\n\n".len();
    let words = taken.iter().filter_map(|(_, news)| match news {
        News::Note(note) => Some(note[..note.floor_char_boundary(share)].to_owned()),
        News::Results(turn) => {
            let record = find(turn).filter(|record| !record.pruned)?;
            // The first line is the turn's marker, by which a tab would take this for the turn's own message.
            let results = report(turn, &outcomes(&record), share - UNSENT.len());
            Some(format!("{UNSENT}\n{}", results.split_once('\n')?.1))
        }
    });
    Told { text: words.collect::<Vec<_>>().join("\n\n"), range: Some(NewsRange { first: *first, last: *last }) }
}

/// The news for a message that is not a turn's, less what a result that waits to be sent carries already.
pub(crate) fn untold(services: &Services, conversation: &Conversation) -> Result<Told> {
    let database = &services.database;
    let limit = services.workspaces.terms(conversation).turns.message_bytes(conversation.limits);
    let carried = undelivered_turn(database, &conversation.id)?.and_then(|record| record.report.news_range);
    let waiting = database.read(|tables| tables.news(&conversation.id, carried.map_or(0, |range| range.last)))?;
    Ok(render(&waiting, |id| Some(database.turn(id).ok()?.record), limit))
}

fn undelivered_turn(database: &Database, conversation: &str) -> Result<Option<TurnRecord>> {
    let Some(latest) = database.read(|tables| tables.latest_turn(conversation, 0))? else { return Ok(None) };
    Ok(Some(database.turn(&latest)?.record).filter(TurnRecord::is_undelivered))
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
    let Some(TurnRecord { id, .. }) = waiting else { return Ok(()) };
    let limit = services.workspaces.terms(conversation).turns.message_bytes(conversation.limits);
    let news = database.read(|tables| tables.news(&conversation.id, 0))?;
    let told = render(&news, |id| Some(database.turn(id).ok()?.record), limit);
    database.update_turn(&id, |record| {
        (record.delivery == Delivery::Pending).then(|| {
            record.report.news = told.text;
            record.report.news_range = told.range;
            record.message = Some(message(record, limit));
        })
    })?;
    Ok(())
}
