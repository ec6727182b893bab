//! Checks the set-up, for `codedrop doctor` and the app alike.
//!
//! It raises no prompt, waits for nothing without a limit, and contacts nothing but the bridge's own port.

mod port;
mod programs;
mod tray;

use std::io::Write;

use crate::config::Config;
use crate::logs::redacted;
use crate::secrets::keychain_finding;
use crate::view::{BridgePosition, Error, ErrorCode, Finding, Notice, Preferences};
use crate::workspace::Workspace;
use crate::{Engine, Result};

/// Who asks, with what only they know.
#[derive(Debug, Clone)]
pub enum Examiner {
    /// The settings of `project` count beside the user's.
    Terminal {
        project: Option<String>,
    },
    App {
        bridge: BridgePosition,
        has_tray_icon: bool,
    },
}

/// With an engine that could not be opened, it says why, and checks what needs none.
pub fn examine(engine: std::result::Result<&Engine, &Error>, examiner: &Examiner) -> Vec<Finding> {
    let preferences = engine.map_or_else(|_| Preferences::default(), |engine| engine.preferences().unwrap_or_default());
    let mut findings = std::thread::scope(|scope| {
        // Each of these may have to wait out its limit.
        let waiting = [
            scope.spawn(|| port::examine(&preferences, examiner)),
            scope.spawn(keychain_finding),
            scope.spawn(|| tray::examine(examiner)),
            scope.spawn(programs::git),
        ];
        let stored = engine.map_err(Clone::clone).and_then(|engine| engine.examine_stored(examiner));
        let mut findings = stored.unwrap_or_else(|Error { code, message }| match code {
            ErrorCode::NewerStore => vec![Finding::DataNewer { cause: redacted(&message) }],
            _ => vec![Finding::DataUnusable { cause: redacted(&message) }],
        });
        findings.extend(waiting.map(|check| check.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))));
        findings
    });
    findings.sort_by_key(|finding| finding.standing().0 as u8);
    findings
}

impl Engine {
    fn examine_stored(&self, examiner: &Examiner) -> Result<Vec<Finding>> {
        let workspace = match examiner {
            Examiner::Terminal { project: Some(project) } => self.workspace(project).ok(),
            _ => None,
        };
        let (run, problems) = match &workspace {
            Some(Workspace { config, .. }) => (config.run.clone(), config.problems.clone()),
            None => Config::of_user(&self.0.config_dir),
        };
        let settings = match problems.join("; ") {
            none if none.is_empty() => Finding::SettingsSound,
            cause => Finding::SettingsFaulty { cause: redacted(&cause) },
        };
        let mut findings = vec![self.examine_data(), settings, self.examine_model(workspace.as_ref(), &run)];
        findings.extend(self.examine_extensions()?);
        findings.extend(programs::language_servers(self, workspace.as_ref(), &run)?);
        Ok(findings)
    }

    fn examine_data(&self) -> Finding {
        let (path, probe) = (self.data_dir().display(), self.data_dir().join(format!("probe-{}", std::process::id())));
        let written =
            std::fs::File::create(&probe).and_then(|mut file| file.write_all(&[0; 4096]).and(file.sync_all()));
        let _ = std::fs::remove_file(probe);
        match (written, self.notices().pop()) {
            (Err(error), _) => Finding::DataUnusable { cause: format!("{path}: {error}") },
            (Ok(()), Some(Notice::DatabaseRebuilt { path })) => Finding::DataRebuilt { set_aside: path },
            (Ok(()), None) => Finding::DataUsable { path: path.to_string() },
        }
    }
}
