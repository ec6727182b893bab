//! `/term`: lines go to the user's own shell, and the model sees none of it.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use codedrop_agent::slash::first_word;
use codedrop_words::{reworded, t};

pub struct Shell {
    pub on: bool,
    folder: PathBuf,
}

impl Shell {
    pub fn at(root: &str) -> Self {
        Self { on: false, folder: root.into() }
    }

    pub fn place(&self) -> String {
        self.folder.file_name().unwrap_or(self.folder.as_os_str()).to_string_lossy().into()
    }

    /// Each line has a shell of its own, so a plain `cd` is remembered here.
    pub fn run(&mut self, line: &str) -> Result<()> {
        match first_word(line) {
            ("exit", "") => self.on = false,
            ("cd", target) if !target.contains(['&', '|', ';', '$', '`']) => {
                self.enter(target.trim_matches(['"', '\'']))?
            }
            _ => {
                let status =
                    codedrop_process::run_attached(line, &self.folder).with_context(|| t!("shell.cannot_start"))?;
                let ended = status.code().map_or_else(|| t!("shell.killed"), |code| t!("shell.exited", code));
                ensure!(status.success(), reworded(status, ended));
            }
        }
        Ok(())
    }

    fn enter(&mut self, target: &str) -> Result<()> {
        let from_home = target.strip_prefix('~').or(target.is_empty().then_some(""));
        let folder = match from_home.zip(std::env::home_dir()) {
            Some((rest, home)) => home.join(rest.trim_start_matches(['/', '\\'])),
            None => self.folder.join(target),
        };
        self.folder = codedrop_files::canonical(folder)
            .ok()
            .filter(|folder| folder.is_dir())
            .with_context(|| t!("shell.not_a_folder", target))?;
        Ok(())
    }
}
