//! Sessions, and the folder in which a project's are saved.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use codedrop_engine::{Engine, random_id};
use codedrop_protocol::{fenced, one_line};
use codedrop_words::{phrase, system_cause, t};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Message, Reply, Result, UsageByModel};

/// The format of a session's file. A release reads its own and all earlier ones.
const VERSION: u32 = 1;
const EXCHANGES_KEPT: usize = 3;
const INTERRUPTED: &str =
    "error: CodeDrop stopped before this call's result was saved. Check how far it got before you repeat it.";
/// Goes with the images of a turn's results. It is a user's message, since every API takes images there.
const TOOL_IMAGES: &str = "[The images of the results above.]";
const TOOL_IMAGES_DROPPED: &str = "[The images of the results above are left out, because your server refused them.]";

/// One conversation with a model.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Session {
    #[serde(flatten)]
    pub listing: Listing,
    /// The engine's id for it.
    pub conversation: String,
    /// The user's own words, which outlast compaction.
    pub requests: Vec<String>,
    pub messages: Vec<Message>,
    pub usage: UsageByModel,
    /// The latest, oldest first. The messages hold more than the user's words, and do not outlast compaction.
    #[serde(default)]
    exchanges: Vec<Exchange>,
    /// Whether the model was last told that plan mode is on.
    pub(crate) planning: bool,
    /// What the model is to be told with the next request.
    pub(crate) notes: Vec<String>,
    /// It is made once a run and after compaction, so that providers' caches hit in between.
    #[serde(skip)]
    pub(crate) system: String,
    /// The server's count of the context at the last reply, and how many messages that covered.
    pub(crate) counted: (u64, usize),
    /// The size of the context after the last try at compaction.
    #[serde(skip)]
    pub(crate) floor: u64,
}

/// A request, and what came of it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Exchange {
    pub request: String,
    /// How many calls the model made.
    pub calls: usize,
    /// The last that it said.
    pub answer: String,
}

/// A session without its messages.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Listing {
    version: u32,
    pub id: String,
    pub name: Option<String>,
    /// The start of the first request.
    pub title: String,
    /// In microseconds since 1970.
    pub saved_at: i64,
}

impl Exchange {
    fn add(&mut self, reply: &Reply) {
        self.calls += reply.calls.len();
        if !reply.text.trim().is_empty() {
            self.answer.clone_from(&reply.text);
        }
    }
}

fn new_id() -> Result<String> {
    Ok(format!("s{}", random_id(8).map_err(|error| Error::Failed(error.to_string().into()))?))
}

impl Session {
    pub(crate) fn new(conversation: String) -> Result<Self> {
        Ok(Self { listing: Listing { id: new_id()?, ..Listing::default() }, conversation, ..Self::default() })
    }

    pub(crate) fn add_request(&mut self, request: &str) {
        self.exchanges = self.last_exchanges();
        self.requests.push(request.into());
        self.exchanges.push(Exchange { request: request.into(), ..Exchange::default() });
        if self.exchanges.len() > EXCHANGES_KEPT {
            self.exchanges.remove(0);
        }
    }

    pub(crate) fn add_reply(&mut self, reply: &Reply) {
        if let Some(exchange) = self.exchanges.last_mut() {
            exchange.add(reply);
        }
        self.messages.push(Message::Assistant(reply.clone()));
    }

    pub(crate) fn add_tool_images(&mut self, images: Vec<String>) {
        if !images.is_empty() {
            self.messages.push(Message::User { text: TOOL_IMAGES.into(), images });
        }
    }

    /// Takes out the images that tools gave, which would fail every later request too. Gives whether there were any.
    pub(crate) fn drop_tool_images(&mut self) -> bool {
        let mut has_dropped = false;
        for message in &mut self.messages {
            if matches!(message, Message::User { text, .. } if text == TOOL_IMAGES) {
                *message = Message::user(TOOL_IMAGES_DROPPED);
                has_dropped = true;
            }
        }
        has_dropped
    }

    /// The last few requests with their answers, oldest first. A session from before they were kept gives its last.
    pub fn last_exchanges(&self) -> Vec<Exchange> {
        let Some(request) = self.requests.last().filter(|_| self.exchanges.is_empty()) else {
            return self.exchanges.clone();
        };
        let mut exchange = Exchange { request: request.clone(), ..Exchange::default() };
        let asked = self.messages.iter().rposition(|message| matches!(message, Message::User { .. }));
        for message in &self.messages[asked.unwrap_or(0)..] {
            if let Message::Assistant(reply) = message {
                exchange.add(reply);
            }
        }
        vec![exchange]
    }

    /// Gives a result to each call of the last reply that a kill left without one.
    pub(crate) fn mend(&mut self) {
        if let Some(Message::Assistant(reply)) = self.messages.last() {
            let results =
                reply.calls.iter().map(|call| Message::Tool { id: call.id.clone(), text: INTERRUPTED.into() });
            self.messages.extend(results.collect::<Vec<_>>());
        }
    }

    /// The conversation as a document.
    pub fn markdown(&self) -> String {
        let each = self.messages.iter().map(|message| match message {
            Message::User { text, .. } => format!("## {}\n\n{text}\n\n", t!("export.you")),
            Message::Tool { text, .. } => format!("{}\n\n{}\n\n", t!("export.result"), fenced(text)),
            Message::Assistant(reply) => {
                let calls = reply
                    .calls
                    .iter()
                    .map(|call| format!("{}\n\n{}", t!("export.call", tool = call.name), fenced(&call.arguments)));
                let text = Some(reply.text.trim().to_owned()).filter(|text| !text.is_empty());
                text.into_iter().chain(calls).fold("## CodeDrop\n\n".to_owned(), |all, part| all + &part + "\n\n")
            }
        });
        format!("# {}\n\n{}", self.listing.title, each.collect::<String>()).trim_end().to_owned() + "\n"
    }
}

/// A project's saved sessions. They lie in the data folder, in files that only the user can read.
pub struct Sessions {
    engine: Engine,
    folder: PathBuf,
}

impl Sessions {
    /// The sessions of `project`.
    pub fn of(engine: &Engine, project: &str) -> Self {
        Self { engine: engine.clone(), folder: engine.data_dir().join("sessions").join(project) }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }

    /// Replaces the session's file in one step, so that a kill leaves the old or the new.
    #[expect(clippy::disallowed_methods, reason = "sessions are kept in the data folder")]
    pub(crate) fn save(&self, session: &mut Session) -> Result<()> {
        let listing = &mut session.listing;
        listing.version = VERSION;
        listing.title = one_line(session.requests.first().map_or("", String::as_str), 60);
        listing.saved_at = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as i64;
        let write = || -> std::io::Result<()> {
            std::fs::create_dir_all(&self.folder)?;
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&serde_json::to_vec(session)?)?;
            file.as_file().sync_data()?;
            Ok(file.persist(self.path(&session.listing.id)).map(drop)?)
        };
        write().map_err(|error| {
            Error::Failed(phrase!("session.unsaved", folder = self.folder.display(), error = system_cause(&error)))
        })
    }

    /// Saves a copy under `name`, in place of any that has that name.
    pub(crate) fn save_as(&self, session: &Session, name: &str) -> Result<()> {
        let name = Some(one_line(name, 80));
        let id = self.list().into_iter().find(|listing| listing.name == name).map_or_else(new_id, |old| Ok(old.id))?;
        self.save(&mut Session { listing: Listing { id, name, ..Listing::default() }, ..session.clone() })
    }

    /// Newest first. One that cannot be read is listed too, so that it is never passed over in silence.
    pub fn list(&self) -> Vec<Listing> {
        let files = std::fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let each = files.filter_map(|file| {
            let id = file.file_name().to_str()?.strip_suffix(".json")?.to_owned();
            let age = file.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
            let damaged =
                |_| Listing { title: t!("session.damaged"), saved_at: age.as_micros() as i64, ..Listing::default() };
            Some(Listing { id, ..read(&file.path()).unwrap_or_else(damaged) })
        });
        let mut listings: Vec<_> = each.collect();
        listings.sort_by_key(|listing| std::cmp::Reverse(listing.saved_at));
        listings
    }

    /// By name or id, or the newest.
    fn find(&self, name: Option<&str>) -> Result<Listing> {
        let fits =
            |listing: &Listing| name.is_none_or(|name| listing.id == name || listing.name.as_deref() == Some(name));
        self.list().into_iter().find(fits).ok_or_else(|| {
            Error::Failed(match name {
                Some(name) => phrase!("session.unknown", name),
                None => phrase!("session.none_to_continue"),
            })
        })
    }

    pub(crate) fn load(&self, name: Option<&str>) -> Result<Session> {
        let listing = self.find(name)?;
        if listing.version > VERSION {
            return Err(Error::Failed(phrase!("session.newer", id = listing.id)));
        }
        let session = read(&self.path(&listing.id))?;
        Ok(Session { listing, ..session })
    }

    /// Deletes a session, the text of its turns in Activity, and the lines that were typed in it. Gives its id.
    #[expect(clippy::disallowed_methods, reason = "sessions are kept in the data folder")]
    pub fn delete(&self, name: &str) -> Result<String> {
        let id = self.find(Some(name))?.id;
        let undeleted = |error| Error::Failed(phrase!("session.undeleted", name, error = system_cause(&error)));
        // The file goes last, so that a failure here can be tried again. A damaged one names no conversation.
        if let Ok(session) = read::<Session>(&self.path(&id)) {
            self.engine.forget_conversation(&session.conversation)?;
            self.forget_typed(&session).map_err(undeleted)?;
        }
        std::fs::remove_file(self.path(&id)).map_err(undeleted)?;
        Ok(id)
    }
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    std::fs::read(path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)).map_err(|error| {
        Error::Failed(phrase!("session.unreadable", path = path.display(), error = system_cause(&error)))
    })
}
