//! The engine as one run of the command sees it.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::Result;
use codedrop_engine::view::{Mode, Notice, Project, TrustState};
use codedrop_engine::{Engine, Options};
use serde::Serialize;

use crate::arguments::{Command, Flags, Format};
use crate::render;

/// As a shell reports a program that Ctrl+C ended.
const INTERRUPTED: i32 = 130;

pub struct Session {
    pub engine: Engine,
    pub flags: Flags,
}

impl Session {
    pub fn open(flags: Flags, command: &Command) -> Result<Self> {
        let mut options = Options {
            attended: std::io::stdin().is_terminal(),
            mode: flags.dangerously_skip_permissions.then_some(Mode::Bypass).or(flags.permission_mode),
            trust: flags.trust_project,
            only: flags.cwd.clone(),
            ..Options::default()
        };
        let mut engine = Engine::open(options.clone())?;
        for Notice::DatabaseRebuilt { path } in engine.notices() {
            eprintln!("CodeDrop's database was damaged. It now lies at {path}; the backups and the trash are whole.");
        }
        if matches!(command, Command::Serve { sample: true, .. }) {
            options.only = Some(engine.make_sample()?);
            engine = Engine::open(options)?;
        }
        // Commands run in sessions of their own, so Ctrl+C does not reach them by itself.
        let closing = engine.clone();
        ctrlc::set_handler(move || {
            closing.shutdown();
            std::process::exit(INTERRUPTED);
        })?;
        Ok(Self { engine, flags })
    }

    pub fn folder(&self) -> PathBuf {
        self.flags.cwd.clone().unwrap_or_else(|| ".".into())
    }

    pub fn project(&self) -> Result<Project> {
        Ok(self.engine.project_at(&self.folder())?)
    }

    /// Names what is ignored for lack of trust.
    pub fn warn_of_distrust(&self, project: &str) -> Result<()> {
        let trust = self.engine.permissions(project)?.trust;
        let mut ignored: Vec<_> =
            trust.requests.iter().map(|request| format!("{} in {}", request.key, request.file)).collect();
        ignored.dedup();
        if trust.state != TrustState::Trusted && !ignored.is_empty() {
            let ignored = render::visible(&ignored.join(", "));
            eprintln!(
                "Ignored until the project is trusted: {ignored}. Run `codedrop projects trust`, or pass --trust-project."
            );
        }
        Ok(())
    }

    /// Prints a result in the format that was asked for.
    pub fn report(&self, json: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        render::print(&if self.flags.output_format == Format::Json { serde_json::to_string(json)? } else { text() });
        Ok(())
    }
}

impl Drop for Session {
    /// Background jobs end with the run.
    fn drop(&mut self) {
        self.engine.shutdown();
    }
}
