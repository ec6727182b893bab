//! The slash commands that keep work or take it back.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use codedrop_engine::view::{ErrorCode, Rewind, RewindChoice};

use super::desk::{Desk, User, first_word};
use super::listings::table;
use crate::commands::history::rewound;
use crate::render::local_time;

impl Desk {
    pub fn commit(&mut self, message: &str, user: &User<'_>) -> Result<String> {
        let Some(proposal) = self.agent.propose_commit(Some(message).filter(|text| !text.is_empty()), user.stop)?
        else {
            return Ok("There is nothing to commit.".into());
        };
        if !(user.confirm)(format!("{}\n\n{}", proposal.stat, proposal.message))? {
            return Ok("Nothing was staged or committed.".into());
        }
        Ok(format!("Committed {}", self.agent.commit(&proposal, user.stop)?))
    }

    pub fn rewind(&mut self, count: &str, back: bool) -> Result<String> {
        let (command, verb) = if back { ("undo", "Undid") } else { ("redo", "Redid") };
        let count = if count.is_empty() { Ok(NonZeroUsize::MIN) } else { count.parse() };
        let count =
            count.ok().with_context(|| format!("/{command} takes a number above zero, as in `/{command} 2`."))?.get();
        let rewind = if back { Rewind::UndoLast { count, conversation: None } } else { Rewind::RedoLast { count } };
        let changes = match self.engine.rewind(&self.project.id, &rewind, &RewindChoice::default()) {
            Err(error) if error.code == ErrorCode::NothingToUndo => return Ok(error.message),
            Err(error) if error.code == ErrorCode::Conflict => {
                bail!("{error} For that, run `codedrop {command} {count} --force`.")
            }
            changes => changes?,
        };
        let paths: Vec<_> = changes.iter().flat_map(|change| change.paths.clone()).collect();
        self.agent.note(format!("[I ran /{command}, which changed these files again: {}]", paths.join(", ")));
        Ok(rewound(verb, &changes, count))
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
                Ok(table(rows, "This project has no saved session."))
            }
            ("save", name) => {
                let name = self.agent.save(Some(name).filter(|name| !name.is_empty()))?;
                Ok(format!("Saved as {name}. Come back to it with /session load, or `codedrop --resume`."))
            }
            ("load", name) if !name.is_empty() => {
                self.agent.resume(Some(name))?;
                Ok(self.recap())
            }
            ("del" | "delete", name) if !name.is_empty() => {
                if self.agent.sessions().delete(name)? == self.agent.session().listing.id {
                    self.agent.start_anew()?;
                }
                Ok(format!("Deleted {name}."))
            }
            _ => bail!("Use /session list, /session save [NAME], /session load NAME or /session del NAME."),
        }
    }

    /// Says which session has been taken up.
    pub fn recap(&self) -> String {
        let session = self.agent.session();
        format!("Resumed “{}”, with {} messages.", session.listing.title, session.messages.len())
    }

    pub fn export(&self, file: &str) -> Result<String> {
        let session = self.agent.session();
        ensure!(!session.messages.is_empty(), "There is nothing to export yet.");
        let stamped = format!(
            "codedrop-{}.md",
            jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y%m%d-%H%M%S")
        );
        let file = if file.is_empty() { &stamped } else { file.trim_matches(['"', '\'']) };
        let taken = format!("{file} exists already. Give another name.");
        if let Ok(path) = self.engine.locate(&self.project.id, file) {
            ensure!(!path.exists(), taken);
            self.engine.export(&self.project.id, file, &session.markdown())?;
        } else {
            let home = file.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
            let path = home.unwrap_or_else(|| Path::new(&self.project.root).join(file));
            ensure!(!path.exists(), taken);
            let written =
                std::fs::File::create_new(path).and_then(|mut file| file.write_all(session.markdown().as_bytes()));
            written.with_context(|| format!("{file} cannot be written"))?;
        }
        Ok(format!("Exported to {file}."))
    }
}
