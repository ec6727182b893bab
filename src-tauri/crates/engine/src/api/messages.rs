//! The messages of a conversation that answer no reply: a later request, and a reminder. They carry its news.

use codedrop_project::Expanded;
use codedrop_protocol::{Audience, prompt};

use super::Engine;
use super::conversations::check_size;
use crate::Result;
use crate::store::{Conversation, NewsRange};
use crate::turn::news::{self, Told};
use crate::turn::seen::SeenLog;
use crate::view::{Error, ErrorCode, Event, Mode, Outgoing};

/// Puts the news before `message`.
pub(super) fn with_news(Told { text, range }: Told, message: String) -> Outgoing {
    let message = if text.is_empty() { message } else { format!("{text}\n\n{message}").trim_end().to_owned() };
    Outgoing { message, receipt: range.map(|NewsRange { first, last }| format!("{first}-{last}")) }
}

impl Engine {
    /// The message for a later request in the same chat. Its news counts as told.
    pub fn follow_up(&self, conversation: &str, request: &str) -> Result<String> {
        self.hand_out(conversation, self.prepare_follow_up(conversation, request)?)
    }

    /// The message for a later request in the same chat. Its news stays untold until [`Self::told`] gets the receipt.
    pub fn prepare_follow_up(&self, conversation: &str, request: &str) -> Result<Outgoing> {
        check_size(request)?;
        self.prepare_request(conversation, request, self.untold(conversation)?)
    }

    /// The message that begins the work on `request`, with `told` before it.
    pub(super) fn prepare_request(&self, conversation: &str, request: &str, told: Told) -> Result<Outgoing> {
        let outgoing = self.request_message(conversation, request, told)?;
        self.database().update_conversation(conversation, |stored| stored.add_request(request))?;
        if !request.trim().is_empty() {
            self.database().begin_task(&self.database().conversation(conversation)?, request.trim())?;
        }
        self.emit(Event::Request);
        Ok(outgoing)
    }

    /// `request` with the news before it, its slash command replaced, and the skills and files that it names after it.
    pub fn expand(&self, conversation: &str, request: &str) -> Result<String> {
        self.hand_out(conversation, self.request_message(conversation, request, self.untold(conversation)?)?)
    }

    pub(super) fn untold(&self, conversation: &str) -> Result<Told> {
        news::untold(self.services(), &self.database().conversation(conversation)?)
    }

    fn request_message(&self, id: &str, request: &str, told: Told) -> Result<Outgoing> {
        let conversation = self.database().conversation(id)?;
        let Expanded { request, read } = self.services().expand(&self.conversation_workspace(id)?, request)?;
        let room = self.message_bytes(&conversation).saturating_sub(told.text.len() + "\n\n".len());
        let message = prompt::later_message(&request, room);
        let mut seen = SeenLog::default();
        seen.add_reads(read);
        self.database().write(|tables| {
            // The user may have mended what made a call fail.
            tables.update_conversation(id, |stored| stored.failures.clear())?;
            seen.store(tables, id, Some(&message))
        })?;
        Ok(with_news(told, message))
    }

    pub(super) fn message_bytes(&self, conversation: &Conversation) -> usize {
        self.services().workspaces.terms(conversation).turns.message_bytes(conversation.limits)
    }

    /// A message for a model that has forgotten the protocol. Its news counts as told.
    pub fn reminder(&self, conversation: &str) -> Result<String> {
        self.hand_out(conversation, self.prepare_reminder(conversation)?)
    }

    /// A message for a model that has forgotten the protocol. Its news stays untold until [`Self::told`] gets the receipt.
    pub fn prepare_reminder(&self, conversation: &str) -> Result<Outgoing> {
        let mode = self.services().workspaces.of_conversation(conversation)?.policy.mode;
        let message = prompt::reminder(&codedrop_tools::offered(Audience::Chat, mode), mode == Mode::Plan);
        Ok(with_news(self.untold(conversation)?, message))
    }

    /// Whether something has happened that no message has told the model, such as an undo.
    pub fn has_news(&self, conversation: &str) -> Result<bool> {
        Ok(!news::uncarried(self.database(), conversation)?.is_empty())
    }

    /// Takes a door's word that it has sent the message with this receipt. Saying so twice does no harm.
    pub fn told(&self, conversation: &str, receipt: &str) -> Result<()> {
        let range = receipt
            .split_once('-')
            .and_then(|(first, last)| Some(NewsRange { first: first.parse().ok()?, last: last.parse().ok()? }));
        if range.is_none() {
            return Err(Error::new(ErrorCode::Invalid, "That is no receipt. Send the one that came with the message."));
        }
        self.database().write(|tables| tables.remove_news(conversation, range))?;
        self.emit(Event::Queue { conversation: conversation.into() });
        Ok(())
    }

    fn hand_out(&self, conversation: &str, Outgoing { message, receipt }: Outgoing) -> Result<String> {
        if let Some(receipt) = receipt {
            self.told(conversation, &receipt)?;
        }
        Ok(message)
    }
}
