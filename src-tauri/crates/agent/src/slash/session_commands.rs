//! The slash commands that keep work or take it back.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::Path;

use codedrop_engine::Engine;
use codedrop_engine::view::{ErrorCode, Rewind, RewindChoice};
use codedrop_protocol::one_line;
use codedrop_words::{Phrase, local_time, phrase, reworded, rewound, system_cause, t};

use super::listings::table;
use super::{SlashCommands, User, first_word};
use crate::{Error, Result};

impl SlashCommands {
    pub(super) fn commit(&mut self, message: &str, user: &User<'_>) -> Result<String> {
        let Some(proposal) = self.agent.propose_commit(Some(message).filter(|text| !text.is_empty()), user.stop)?
        else {
            return Ok(t!("commit.nothing"));
        };
        if !(user.confirm)(format!("{}\n\n{}", proposal.stat, proposal.message))? {
            return Ok(t!("commit.declined"));
        }
        Ok(t!("commit.done", commit = self.agent.commit(&proposal, user.stop)?))
    }

    /// `command` is `undo` or `redo`.
    pub(super) fn rewind(&mut self, command: &str, count: &str) -> Result<String> {
        let (said, note) = rewind_last(self.engine(), self.conversation(), command, count)?;
        if !note.is_empty() {
            self.agent.note(note);
        }
        Ok(said)
    }

    pub(super) fn session(&mut self, words: &str) -> Result<String> {
        match first_word(words) {
            ("" | "list", "") => {
                let current = &self.agent.session().listing.id;
                let rows = self.agent.sessions().list().into_iter().map(|saved| {
                    let mark = if saved.id == *current { "*" } else { " " };
                    [
                        format!("{mark} {}", saved.name.unwrap_or(saved.id)),
                        local_time(saved.saved_at / 1000),
                        saved.title,
                    ]
                });
                Ok(table(rows, &t!("session.none")))
            }
            ("save", name) => {
                let name = self.agent.save(Some(name).filter(|name| !name.is_empty()))?;
                Ok(t!("session.saved", name))
            }
            ("load", name) if !name.is_empty() => {
                self.agent.resume(Some(name))?;
                Ok(self.recap())
            }
            ("del" | "delete", name) if !name.is_empty() => {
                if self.agent.sessions().delete(name)? == self.agent.session().listing.id {
                    self.agent.start_anew()?;
                }
                Ok(t!("session.deleted", name))
            }
            _ => Err(Error::Failed(phrase!("session.usage"))),
        }
    }

    /// Says which session has been taken up.
    pub fn recap(&self) -> String {
        let session = self.agent.session();
        t!("session.resumed", title = session.listing.title, count = session.messages.len())
    }

    #[expect(clippy::disallowed_methods, reason = "the user names a new file outside the project")]
    pub(super) fn export(&self, file: &str) -> Result<String> {
        let session = self.agent.session();
        if session.messages.is_empty() {
            return Err(Error::Failed(phrase!("export.nothing")));
        }
        let stamped = format!(
            "codedrop-{}.md",
            jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y%m%d-%H%M%S")
        );
        let file = if file.is_empty() { &stamped } else { file.trim_matches(['"', '\'']) };
        let inside = self.engine().locate(self.project(), file).ok();
        let root = self.engine().project(self.project())?.root;
        let in_home = file.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        let path = inside.clone().or(in_home).unwrap_or_else(|| Path::new(&root).join(file));
        if path.exists() {
            return Err(Error::Failed(phrase!("export.taken", file)));
        } else if inside.is_some() {
            self.engine().export(self.project(), file, &session.markdown())?;
        } else {
            let written =
                std::fs::File::create_new(path).and_then(|mut file| file.write_all(session.markdown().as_bytes()));
            written.map_err(|error| {
                Error::Failed(phrase!(
                    "error.caused",
                    what = t!("export.unwritable", file),
                    cause = system_cause(&error)
                ))
            })?;
        }
        Ok(t!("export.done", file))
    }
}

/// `/undo N` or `/redo N`, by the `command`'s name. Gives what the user is told, and a note for the model.
pub fn rewind_last(engine: &Engine, conversation: &str, command: &str, count: &str) -> Result<(String, String)> {
    let project = &engine.project_of(conversation)?;
    let count = if count.is_empty() { Ok(NonZeroUsize::MIN) } else { count.parse() };
    let count = count.map_err(|_| Error::Failed(phrase!("rewind.bad_count", command)))?.get();
    let rewind = match command {
        "undo" => Rewind::UndoLast { count, conversation: None },
        _ => Rewind::RedoLast { count },
    };
    let changes = match engine.rewind(project, &rewind, &RewindChoice::default()) {
        Err(error) if error.code == ErrorCode::NothingToUndo => {
            return Ok((rewound(&rewind, &[], count), String::new()));
        }
        Err(error) if error.code == ErrorCode::Conflict => {
            let conflicts = engine.preview_rewind(project, &rewind)?.conflicts;
            let paths = one_line(&conflicts.into_iter().map(|file| file.path).collect::<Vec<_>>().join(", "), 400);
            let error = Phrase::new(|| reworded(&error, t!("rewind.conflict_in", paths)));
            return Err(Error::Failed(phrase!("rewind.run_force", error, command, count)));
        }
        changes => changes?,
    };
    // The engine tells a conversation which of its own changes were rewound. The model may have read the others too.
    let others = changes.iter().filter(|change| change.conversation.as_deref() != Some(conversation));
    let paths: Vec<_> = others.flat_map(|change| change.paths.clone()).collect();
    let note = match &paths[..] {
        [] => format!("[I ran /{command}.]"),
        _ => format!("[I ran /{command}, which changed these files again: {}]", paths.join(", ")),
    };
    Ok((rewound(&rewind, &changes, count), note))
}
