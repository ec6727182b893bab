//! The slash commands that keep work or take it back.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use codedrop_engine::view::{ErrorCode, Rewind, RewindChoice};
use codedrop_protocol::one_line;
use codedrop_words::{reworded, t};

use super::desk::{Desk, User, first_word};
use super::listings::table;
use crate::commands::history::rewound;
use crate::render::local_time;

impl Desk {
    pub fn commit(&mut self, message: &str, user: &User<'_>) -> Result<String> {
        let Some(proposal) = self.agent.propose_commit(Some(message).filter(|text| !text.is_empty()), user.stop)?
        else {
            return Ok(t!("commit.nothing"));
        };
        if !(user.confirm)(format!("{}\n\n{}", proposal.stat, proposal.message))? {
            return Ok(t!("commit.declined"));
        }
        Ok(t!("commit.done", commit = self.agent.commit(&proposal, user.stop)?))
    }

    pub fn rewind(&mut self, count: &str, back: bool) -> Result<String> {
        let command = if back { "undo" } else { "redo" };
        let count = if count.is_empty() { Ok(NonZeroUsize::MIN) } else { count.parse() };
        let count = count.ok().with_context(|| t!("rewind.bad_count", command))?.get();
        let rewind = if back { Rewind::UndoLast { count, conversation: None } } else { Rewind::RedoLast { count } };
        let changes = match self.engine.rewind(&self.project.id, &rewind, &RewindChoice::default()) {
            Err(error) if error.code == ErrorCode::NothingToUndo => return Ok(rewound(&rewind, &[], count)),
            Err(error) if error.code == ErrorCode::Conflict => {
                let conflicts = self.engine.preview_rewind(&self.project.id, &rewind)?.conflicts;
                let paths = one_line(&conflicts.into_iter().map(|file| file.path).collect::<Vec<_>>().join(", "), 400);
                bail!(t!("rewind.run_force", error = reworded(error, t!("rewind.conflict_in", paths)), command, count))
            }
            changes => changes?,
        };
        let paths: Vec<_> = changes.iter().flat_map(|change| change.paths.clone()).collect();
        self.agent.note(format!("[I ran /{command}, which changed these files again: {}]", paths.join(", ")));
        Ok(rewound(&rewind, &changes, count))
    }

    pub fn session(&mut self, words: &str) -> Result<String> {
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
            _ => bail!(t!("session.usage")),
        }
    }

    /// Says which session has been taken up.
    pub fn recap(&self) -> String {
        let session = self.agent.session();
        t!("session.resumed", title = session.listing.title, count = session.messages.len())
    }

    pub fn export(&self, file: &str) -> Result<String> {
        let session = self.agent.session();
        ensure!(!session.messages.is_empty(), t!("export.nothing"));
        let stamped = format!(
            "codedrop-{}.md",
            jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y%m%d-%H%M%S")
        );
        let file = if file.is_empty() { &stamped } else { file.trim_matches(['"', '\'']) };
        let taken = t!("export.taken", file);
        if let Ok(path) = self.engine.locate(&self.project.id, file) {
            ensure!(!path.exists(), taken);
            self.engine.export(&self.project.id, file, &session.markdown())?;
        } else {
            let home = file.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
            let path = home.unwrap_or_else(|| Path::new(&self.project.root).join(file));
            ensure!(!path.exists(), taken);
            let written =
                std::fs::File::create_new(path).and_then(|mut file| file.write_all(session.markdown().as_bytes()));
            written.with_context(|| t!("export.unwritable", file))?;
        }
        Ok(t!("export.done", file))
    }
}
