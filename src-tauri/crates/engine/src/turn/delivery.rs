//! A result is delivered once: a tab claims it, sends it, and says so. One that is never sent becomes news.

use codedrop_history::now;

use crate::Result;
use crate::store::{Conversation, Database, Lease, News};
use crate::view::Delivery;

const LEASE_MILLIS: i64 = 30_000;

/// Leases a turn's delivery to `tab`, unless another tab holds it. Gives whether the lease was held before.
pub(crate) fn claim(database: &Database, turn: &str, tab: &str) -> Result<Option<bool>> {
    let granted = database.update_turn(turn, |record| {
        let lease = record.lease.as_ref();
        let is_held = lease.is_some_and(|lease| lease.tab != tab && lease.until > now());
        if is_held || !record.is_undelivered() {
            return None;
        }
        let taken_over = lease.is_some_and(|lease| lease.taken_over || lease.tab != tab || lease.until <= now());
        record.delivery = Delivery::Claimed;
        record.lease = Some(Lease { tab: tab.into(), until: now() + LEASE_MILLIS, taken_over });
        Some((taken_over, record.conversation.clone()))
    })?;
    let Some((taken_over, conversation)) = granted else { return Ok(None) };
    expect_confirmations(database, &conversation);
    Ok(Some(taken_over))
}

pub(crate) fn release(database: &Database, turn: &str, tab: &str) -> Result<()> {
    let expire = |lease: &mut Lease| lease.until = 0;
    database.update_turn(turn, |record| record.lease.as_mut().filter(|lease| lease.tab == tab).map(expire)).map(drop)
}

/// Takes a tab's word that it has sent the turn's message.
pub(crate) fn confirm(database: &Database, turn: &str) -> Result<()> {
    if let Some(conversation) = mark_delivered(database, turn)? {
        expect_confirmations(database, &conversation);
    }
    Ok(())
}

/// Gives the turn's conversation, unless this was known.
fn mark_delivered(database: &Database, turn: &str) -> Result<Option<String>> {
    let marked = database.update_turn(turn, |record| {
        let is_new = record.message.is_some() && record.delivery != Delivery::Delivered;
        is_new.then(|| {
            record.delivery = Delivery::Delivered;
            (record.conversation.clone(), record.report.news_range)
        })
    })?;
    let Some((conversation, told)) = marked else { return Ok(None) };
    let forgotten = database.write(|tables| {
        tables.remove_news(&conversation, told)?;
        // Its message may have been on its way just as it was given up.
        tables.remove_news_of_turn(&conversation, turn)
    });
    if let Err(error) = forgotten {
        tracing::warn!("turn {turn}: {error}");
    }
    Ok(Some(conversation))
}

fn expect_confirmations(database: &Database, conversation: &str) {
    if database.conversation(conversation).is_ok_and(|stored| !stored.confirms_delivery)
        && let Err(error) = database.update_conversation(conversation, |stored| stored.confirms_delivery = true)
    {
        tracing::warn!("{error}");
    }
}

/// Gives up a message that has not been sent. Its results go with the conversation's next message.
pub(crate) fn abandon(database: &Database, turn: &str) -> Result<()> {
    let Some(record) = drop_delivery(database, turn)? else { return Ok(()) };
    database.write(|tables| tables.add_news(&record.conversation, &News::Results(turn.into())))
}

fn drop_delivery(database: &Database, turn: &str) -> Result<Option<crate::store::TurnRecord>> {
    database.update_turn(turn, |record| {
        record.is_undelivered().then(|| {
            record.delivery = Delivery::None;
            record.clone()
        })
    })
}

/// A new reply has come, which `answers` some message of ours. So the turn before it has nothing more to send.
pub(super) fn move_on(database: &Database, conversation: &Conversation, answers: Option<&str>) -> Result<()> {
    let Some(earlier) = database.read(|tables| tables.latest_turn(&conversation.id, 1))? else { return Ok(()) };
    let was_sent = answers.is_some_and(|marker| marker.ends_with(&earlier)) || !conversation.confirms_delivery;
    if !was_sent {
        return abandon(database, &earlier);
    }
    match drop_delivery(database, &earlier)? {
        Some(record) => database.write(|tables| tables.remove_news(&conversation.id, record.report.news_range)),
        None => Ok(()),
    }
}
