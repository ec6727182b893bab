//! A project's conversation by copy and paste, as the app's page and its global shortcut share it.
//!
//! Copying a message stands for sending it. Until then it is made afresh whenever it is asked for, so that it holds
//! all that the model has not heard of. Once copied it stays as it is, and what it holds counts as told.

use codedrop_files::hash_of;
use codedrop_protocol::parse;

use super::Engine;
use crate::Result;
use crate::store::{SavedPaste, TurnRecord};
use crate::turn::delivery;
use crate::view::{
    Delivery, Door, Error, ErrorCode, NewConversation, Outgoing, PasteChat, PasteMessage, Pasted, Purpose, Reply,
    Source, Turn, TurnState,
};

impl Engine {
    /// Begins a project's conversation by copy and paste, in place of the one that it had.
    pub fn start_paste(&self, new: NewConversation) -> Result<()> {
        let project = new.project.clone();
        let opening = self.start_conversation(Door::Paste, NewConversation { preview: None, ..new })?;
        let quoted = opening.quoted.into_iter().map(|file| file.path).collect();
        let first = compose(Purpose::First, None, Outgoing { message: opening.message, receipt: None });
        self.save_paste(SavedPaste { project, conversation: opening.id, made: Some(first), uncopied: None, quoted })
    }

    /// Takes over a conversation by copy and paste that release 0.1.0 kept in its window.
    pub fn adopt_paste(&self, conversation: &str, made: Option<PasteMessage>) -> Result<()> {
        let project = self.project_of(conversation)?;
        self.save_paste(SavedPaste {
            project,
            conversation: conversation.into(),
            made,
            uncopied: None,
            quoted: Vec::new(),
        })
    }

    pub fn end_paste(&self, project: &str) -> Result<()> {
        self.database().save_paste(project, None)
    }

    /// The project whose conversation by copy and paste was used last.
    pub fn paste_project(&self) -> Result<Option<String>> {
        let listed = self.database().read(|tables| tables.listed_projects())?;
        let mut projects = self.database().saved_pastes()?.into_iter().rev().map(|saved| saved.project);
        Ok(projects.find(|project| listed.iter().any(|row| row.id == *project)))
    }

    pub fn paste_chat(&self, project: &str) -> Result<Option<PasteChat>> {
        let Some(saved) = self.find_paste(project)? else { return Ok(None) };
        let outgoing = self.outgoing(&saved)?;
        let queued = self.queued_requests(&saved.conversation)?;
        Ok(Some(PasteChat { conversation: saved.conversation, outgoing, quoted: saved.quoted, queued }))
    }

    /// Makes the message for a further request or, with an empty one, a reminder of the protocol.
    /// While calls run, the request is [queued](Self::steer) instead.
    pub fn write_paste(&self, project: &str, request: &str) -> Result<()> {
        let saved = self.saved_paste(project)?;
        let last = self.last_turn(&saved.conversation)?;
        if last.as_ref().is_some_and(|last| last.state != TurnState::Done) {
            return self.steer(&saved.conversation, request);
        }
        let made = self.prepare_paste(&saved.conversation, last.as_ref(), request)?;
        self.save_paste(SavedPaste { made: Some(made), uncopied: Some(request.into()), ..saved })
    }

    /// Notes that `message` is on its way to the chat.
    pub fn paste_copied(&self, project: &str, message: PasteMessage) -> Result<()> {
        let saved = self.saved_paste(project)?;
        let conversation = saved.conversation.clone();
        self.save_paste(SavedPaste { made: Some(message.clone()), uncopied: None, ..saved })?;
        if let Some(turn) = &message.result {
            self.delivered(turn)?;
        }
        message.receipt.map_or(Ok(()), |receipt| self.told(&conversation, &receipt))
    }

    /// Whether `text` has a call, sound or not, and so is likely to be a model's reply.
    pub fn has_calls(&self, text: &str) -> bool {
        text.len() > crate::MAX_REPLY_BYTES || !parse(text, codedrop_tools::declarations()).calls.is_empty()
    }

    /// Whether `text` is a message of ours, or the reply that ran last: what a stale clipboard holds.
    pub fn doubt_paste(&self, project: &str, text: &str) -> Result<Option<Pasted>> {
        let saved = self.saved_paste(project)?;
        let turns = self.database().turns(&saved.conversation)?;
        let results = turns.iter().filter_map(|turn| turn.record.message.as_deref());
        let is_ours = |message: &str| squeezed(message).eq(squeezed(text));
        // The first message teaches the calls by example, and ends with its marker.
        let is_first = text.trim_end().ends_with(&format!("{}]", saved.conversation));
        if is_first || saved.made.iter().map(|made| made.text.as_str()).chain(results).any(is_ours) {
            return Ok(Some(Pasted::Own));
        }
        let repeated = turns.last().filter(|last| last.record.reply_id.starts_with(&fingerprint(text)));
        Ok(repeated.map(|last| Pasted::Repeat { turn: last.record.id.clone() }))
    }

    /// Starts the turn of a pasted reply, unless [`Self::doubt_paste`] doubts it. With `again`, a repeat runs too.
    pub fn paste_reply(&self, project: &str, text: String, again: bool) -> Result<Pasted> {
        let saved = self.saved_paste(project)?;
        let last = self.last_turn(&saved.conversation)?;
        match self.doubt_paste(project, &text)? {
            Some(Pasted::Repeat { .. }) if again => {}
            Some(doubt) => return Ok(doubt),
            None => {}
        }
        if let Some(last) = &last {
            // If the chat went on without this result, it is news for the next message.
            delivery::abandon(self.database(), &last.id)?;
        }
        // Two presses at one moment name the same turn before them, and so make one turn.
        let reply_id = format!("{}-{}", fingerprint(&text), last.map(|last| last.id).unwrap_or_default());
        let reply = Reply { reply_id, text, source: Source::Paste, ..Reply::default() };
        let turn = self.submit(&saved.conversation, reply)?.id;
        // A request that was made and never copied would be lost with its message.
        if let Some(request) = saved.uncopied.as_ref().filter(|request| !request.is_empty())
            && let Err(error) = self.steer(&saved.conversation, request)
        {
            tracing::warn!("a request that was not copied is dropped: {error}");
        }
        self.save_paste(SavedPaste { uncopied: None, ..saved })?;
        Ok(Pasted::Started { turn })
    }

    /// Gives a turn once this process is no longer running it.
    pub fn wait_for_turn(&self, id: &str) -> Result<Turn> {
        self.turns.wait_for(id);
        self.turn(id)
    }

    fn find_paste(&self, project: &str) -> Result<Option<SavedPaste>> {
        Ok(self.database().saved_pastes()?.into_iter().find(|saved| saved.project == project))
    }

    fn saved_paste(&self, project: &str) -> Result<SavedPaste> {
        let message = "This project has no conversation by copy and paste. Make its first message.";
        self.find_paste(project)?.ok_or_else(|| Error::new(ErrorCode::NotFound, message))
    }

    fn save_paste(&self, saved: SavedPaste) -> Result<()> {
        self.database().save_paste(&saved.project.clone(), Some(saved))
    }

    fn last_turn(&self, conversation: &str) -> Result<Option<TurnRecord>> {
        let Some(id) = self.database().read(|tables| tables.latest_turn(conversation, 0))? else { return Ok(None) };
        // The record of what the first message quoted answers no reply.
        Ok(Some(self.database().turn(&id)?.record).filter(|record| !record.reply_id.is_empty()))
    }

    fn outgoing(&self, SavedPaste { conversation, made, uncopied, .. }: &SavedPaste) -> Result<Option<PasteMessage>> {
        let last = self.last_turn(conversation)?;
        if let Some(made) = made.as_ref().filter(|made| made.after.as_ref() == last.as_ref().map(|last| &last.id)) {
            return match uncopied {
                Some(request) => self.prepare_paste(conversation, last.as_ref(), request).map(Some),
                None => Ok(Some(made.clone())),
            };
        }
        let Some(last) = last.filter(|last| last.state == TurnState::Done) else { return Ok(None) };
        let goes_on = last.is_undelivered() && last.report.summary.is_none();
        if let Some(queued) = self.prepare_queued(conversation)? {
            return Ok(Some(compose(if goes_on { Purpose::Result } else { Purpose::Request }, Some(&last), queued)));
        } else if goes_on {
            let news = super::messages::with_news(self.untold(conversation)?, String::new());
            return Ok(Some(compose(Purpose::Result, Some(&last), news)));
        }
        let copied = last.message.filter(|_| last.delivery == Delivery::Delivered && last.report.summary.is_none());
        let after = Some(last.id);
        Ok(copied.map(|text| PasteMessage { purpose: Purpose::Result, text, after, result: None, receipt: None }))
    }

    fn prepare_paste(&self, conversation: &str, last: Option<&TurnRecord>, request: &str) -> Result<PasteMessage> {
        Ok(match request.trim() {
            "" => compose(Purpose::Reminder, last, self.prepare_reminder(conversation)?),
            _ => compose(Purpose::Request, last, self.prepare_follow_up(conversation, request)?),
        })
    }
}

/// Puts the last turn's result, if it has not been copied, in front of what else there is to say.
fn compose(purpose: Purpose, last: Option<&TurnRecord>, more: Outgoing) -> PasteMessage {
    let unsent = last.filter(|last| last.is_undelivered());
    let parts = [unsent.and_then(|turn| turn.message.as_deref()).unwrap_or_default(), &more.message];
    PasteMessage {
        purpose,
        text: parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n"),
        after: last.map(|last| last.id.clone()),
        result: unsent.map(|turn| turn.id.clone()),
        receipt: more.receipt,
    }
}

/// A clipboard may change line endings, and a chat other white space.
fn squeezed(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| !c.is_whitespace())
}

fn fingerprint(text: &str) -> String {
    hash_of(text.trim().replace("\r\n", "\n").as_bytes())[..24].to_owned()
}
