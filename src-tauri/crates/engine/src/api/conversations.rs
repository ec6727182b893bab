//! Opening, finding and forgetting conversations.

use codedrop_history::{now, random_id};
use codedrop_protocol::one_line;

use super::Engine;
use crate::Result;
use crate::store::{Conversation, News};
use crate::turn::news;
use crate::view::{Asker, ConversationInfo, Door, Error, ErrorCode, NewConversation, ProjectLabel};

const MAX_REQUEST_BYTES: usize = 1 << 20;

pub(super) fn check_size(request: &str) -> Result<()> {
    if request.len() > MAX_REQUEST_BYTES {
        return Err(Error::new(
            ErrorCode::TooLarge,
            "The request has more than 1 MB. Put the long part in a file of the project.",
        ));
    }
    Ok(())
}

impl Engine {
    /// Starts a conversation that needs no first message, and gives its id.
    pub fn open_conversation(&self, door: Door, new: &NewConversation) -> Result<String> {
        Ok(self.create_conversation(door, new, None)?.id)
    }

    /// `parent` is the conversation that a subagent's works for.
    pub(super) fn create_conversation(
        &self,
        door: Door,
        new: &NewConversation,
        parent: Option<&str>,
    ) -> Result<Conversation> {
        let conversation = self.draft_conversation(door, new, parent)?;
        self.database().write(|tables| {
            tables.insert_conversation(&conversation)?;
            let request = new.request.trim();
            if conversation.task.is_none() && !request.is_empty() {
                let Conversation { id, project, created_at, .. } = &conversation;
                tables.insert_task(id, project, id, request, *created_at)?;
            }
            let Some(earlier) = &new.continues else { return Ok(()) };
            tables.update_conversation(earlier, |stored| stored.successors.push(conversation.id.clone()))?;
            for request in tables.take_queued_requests(earlier)? {
                tables.add_news(&conversation.id, &request)?;
            }
            tables.continue_task(conversation.task(), &conversation.id)?;
            // The new chat is given what the model last said, which may speak of changes that are gone.
            let undone = tables.changed_paths(earlier, 0, true)?;
            if undone.is_empty() {
                return Ok(());
            }
            let note = news::rewound(true, &undone.iter().map(String::as_str).collect::<Vec<_>>());
            tables.add_news(&conversation.id, &News::Note(note))
        })?;
        Ok(conversation)
    }

    /// Makes a conversation that is not stored.
    pub(super) fn draft_conversation(
        &self,
        door: Door,
        new: &NewConversation,
        parent: Option<&str>,
    ) -> Result<Conversation> {
        check_size(&new.request)?;
        let project = self.database().project(&new.project)?.id;
        let earlier = new.continues.as_deref().map(|id| self.database().conversation(id)).transpose()?;
        if earlier.as_ref().is_some_and(|earlier| earlier.project != project) {
            return Err(Error::new(ErrorCode::Invalid, "The earlier conversation belongs to another project."));
        }
        let mut requests = earlier.as_ref().map(|earlier| earlier.requests.clone()).unwrap_or_default();
        requests.extend(Some(new.request.trim().to_owned()).filter(|request| !request.is_empty()));
        // A subagent works on its parent's task, and a chat that brings no request of its own on the earlier chat's.
        let parent_task = parent.map(|id| self.database().conversation(id)).transpose()?.map(|it| it.task().to_owned());
        let continued = earlier.as_ref().filter(|_| new.request.trim().is_empty());
        let task = parent_task.or_else(|| Some(continued?.task().to_owned()));
        Ok(Conversation {
            id: format!("c{}", random_id(10)?),
            project,
            created_at: now(),
            asker: Asker { door, name: new.site.as_deref().map(|site| one_line(site, 60)) },
            requests,
            task,
            address: None,
            limits: new.limits.unwrap_or_default(),
            planning: earlier.as_ref().and_then(|earlier| earlier.planning),
            guided: Vec::new(),
            held: None,
            parent: parent.map(String::from),
            successors: Vec::new(),
            // The extension names its site. A script that names none, and never claims, reads each message itself.
            confirms_delivery: new.site.is_some(),
            jobs_started: 0,
            failures: Default::default(),
            staged: Vec::new(),
        })
    }

    pub fn conversation(&self, id: &str) -> Result<ConversationInfo> {
        let Conversation { id, project, created_at, asker, requests, .. } = self.database().conversation(id)?;
        let project = match self.services().workspaces.of_conversation(&id) {
            Ok(workspace) => ProjectLabel::of(&workspace),
            Err(_) => self.project(&project)?.into(),
        };
        Ok(ConversationInfo {
            id,
            project,
            asker,
            request: requests.into_iter().next().unwrap_or_default(),
            created_at,
        })
    }

    /// The user's latest request that the model has got, be it one that steered the work.
    pub fn latest_request(&self, conversation: &str) -> Result<Option<String>> {
        Ok(self.database().conversation(conversation)?.requests.pop())
    }

    /// The id of a conversation's project.
    pub fn project_of(&self, conversation: &str) -> Result<String> {
        Ok(self.database().conversation(conversation)?.project)
    }

    /// Takes up an earlier conversation. Leave to quit plan mode does not outlast the run that gave it.
    pub fn reopen_conversation(&self, conversation: &str) -> Result<()> {
        self.database().update_conversation(conversation, |stored| stored.planning = stored.planning.filter(|on| *on))
    }

    /// Drops the requests of a conversation and the text of its turns, its subagents' too. Its changes can still be undone.
    pub fn forget_conversation(&self, conversation: &str) -> Result<()> {
        self.database().forget_conversation(conversation)
    }
}
