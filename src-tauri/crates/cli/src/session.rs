//! The engine as one run of the command sees it.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use codedrop_engine::view::{Mode, Notice, Project, TrustState};
use codedrop_engine::{Engine, Options};
use codedrop_words::{reworded, system_cause, t};
use serde::Serialize;

use crate::arguments::{Command, Flags, Format};
use crate::console::keys;
use crate::render;

/// As a shell reports a program that Ctrl+C ended.
const INTERRUPTED: i32 = 130;

/// One run of the command: the open engine, the flags, and what Ctrl+C does.
pub struct Session {
    pub engine: Engine,
    pub flags: Flags,
    pub interrupts: Arc<Interrupts>,
}

/// What becomes of Ctrl+C and other signals to end. Unless they are caught, they end the process.
#[derive(Default)]
pub struct Interrupts {
    /// How many more are caught.
    spare: AtomicUsize,
    raised: AtomicBool,
    /// Set by the signal itself, before the thread that deals with it has woken.
    arrived: Arc<AtomicBool>,
}

impl Interrupts {
    /// Catches up to `most` of them while `work` runs.
    pub fn catching<T>(&self, most: usize, work: impl FnOnce() -> T) -> T {
        self.raised.store(false, Ordering::SeqCst);
        self.arrived.store(false, Ordering::SeqCst);
        self.spare.store(most, Ordering::SeqCst);
        let done = work();
        // A child that got the same Ctrl+C may have ended first. Windows gives no early sign, so it always waits.
        let deadline = Instant::now() + if cfg!(windows) { Duration::from_millis(50) } else { Duration::from_secs(5) };
        while (cfg!(windows) || self.arrived.load(Ordering::SeqCst)) && !self.raised() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.spare.store(0, Ordering::SeqCst);
        done
    }

    pub fn raised(&self) -> bool {
        self.raised.load(Ordering::SeqCst)
    }

    fn catch(&self) -> bool {
        let caught = self.spare.fetch_update(Ordering::SeqCst, Ordering::SeqCst, |spare| spare.checked_sub(1)).is_ok();
        self.raised.store(true, Ordering::SeqCst);
        caught
    }
}

/// Ends the jobs and the process, as Ctrl+C does.
pub fn end_interrupted(engine: &Engine) -> ! {
    keys::restore();
    engine.shutdown();
    std::process::exit(INTERRUPTED)
}

impl Session {
    pub fn for_command(flags: Flags, command: &Command) -> Result<Self> {
        let wants_questions = matches!(command, Command::Apply { ask: true, .. });
        let attended = match command {
            Command::Mcp { .. } => false,
            Command::Acp => true,
            _ => std::io::stdin().is_terminal() || wants_questions && keys::keyboard().is_ok(),
        };
        let session = Self::open(flags, attended, matches!(command, Command::Serve { sample: true, .. }))?;
        if wants_questions && !attended {
            eprintln!("{}", t!("apply.no_terminal"));
        }
        Ok(session)
    }

    /// `sample` puts the sample project in place of the user's.
    pub fn open(flags: Flags, attended: bool, sample: bool) -> Result<Self> {
        let mut options = Options {
            attended,
            mode: flags.dangerously_skip_permissions.then_some(Mode::Bypass).or(flags.permission_mode),
            trust: flags.trust_project,
            only: flags.cwd.clone(),
            ..Options::default()
        };
        let mut engine = Engine::open(options.clone())?;
        codedrop_words::follow(engine.language().unwrap_or_default());
        for Notice::DatabaseRebuilt { path } in engine.notices() {
            eprintln!("{}", t!("notice.database_rebuilt", path));
        }
        if sample {
            options.only = Some(engine.make_sample()?);
            engine = Engine::open(options)?;
        }
        engine.set_default_rules(flags.rules());
        // Commands run in sessions of their own, so Ctrl+C does not reach them by itself.
        let interrupts = Arc::new(Interrupts::default());
        let closing = engine.clone();
        let heard = interrupts.clone();
        ctrlc::set_handler(move || {
            if !heard.catch() {
                end_interrupted(&closing);
            }
        })?;
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGINT, interrupts.arrived.clone())?;
        Ok(Self { engine, flags, interrupts })
    }

    pub fn folder(&self) -> PathBuf {
        self.flags.cwd.clone().unwrap_or_else(|| ".".into())
    }

    pub fn project(&self) -> Result<Project> {
        self.project_at(&self.folder())
    }

    pub fn project_at(&self, folder: &Path) -> Result<Project> {
        self.engine.project_at(folder).map_err(|error| {
            let cause = match folder.metadata() {
                Ok(found) if found.is_dir() => return error.into(),
                Ok(_) => t!("project.not_a_folder"),
                Err(cause) => system_cause(&cause),
            };
            anyhow!(reworded(error, t!("project.unusable", folder = folder.display(), cause)))
        })
    }

    /// Names what is ignored for lack of trust, and whatever else in the configuration has no effect.
    pub fn warn_of_configuration(&self, project: &str) -> Result<()> {
        let trust = self.engine.permissions(project)?.trust;
        let mut ignored: Vec<_> =
            trust.requests.iter().map(|request| t!("trust.setting", key = request.key, file = request.file)).collect();
        ignored.dedup();
        if trust.state != TrustState::Trusted && !ignored.is_empty() {
            let ignored = render::visible(&ignored.join(", "));
            eprintln!("{}", t!("trust.ignored", ignored));
        }
        let warnings = self.engine.config_warnings(project)?;
        for warning in &warnings {
            eprintln!("{}", render::visible(&codedrop_words::config_warning(warning).text));
        }
        if warnings.iter().any(|warning| warning.rule_to_confirm().is_some()) {
            eprintln!("{}", t!("confirm.remedy"));
        }
        Ok(())
    }

    /// Prints a result in the format that was asked for.
    pub fn report(&self, json: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        render::print(&if self.flags.output_format != Format::Text { serde_json::to_string(json)? } else { text() });
        Ok(())
    }
}

impl Drop for Session {
    /// Background jobs end with the run.
    fn drop(&mut self) {
        self.engine.shutdown();
    }
}
