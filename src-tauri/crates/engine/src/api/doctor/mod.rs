//! Checks the set-up, for `codedrop doctor` and the app alike.
//!
//! It raises no prompt, waits for nothing without a limit, and contacts nothing but the bridge's own port.

mod port;
mod programs;
mod tray;

use std::io::Write;

use crate::Result;
use crate::api::Engine;
use crate::services::clients::{LOCAL, UNPAIRED};
use crate::view::{BridgePosition, Client, Error, ErrorCode, Finding, Notice, Preferences, VersionMatch};
use codedrop_host::logs::redacted;
use codedrop_host::{Keychain, KeychainState};
use codedrop_project::Config;

/// Who asks, with what only they know.
#[derive(Debug, Clone)]
pub enum DoctorCaller {
    /// The settings of `project` count beside the user's.
    Terminal {
        project: Option<String>,
    },
    App {
        bridge: BridgePosition,
        has_tray_icon: bool,
    },
}

pub use DoctorCaller as Examiner;

/// With an engine that could not be opened, it says why, and checks what needs none.
pub fn examine(engine: std::result::Result<&Engine, &Error>, caller: &DoctorCaller) -> Vec<Finding> {
    let preferences = engine.map_or_else(|_| Preferences::default(), |engine| engine.preferences().unwrap_or_default());
    let mut findings = std::thread::scope(|scope| {
        // Each of these may have to wait out its limit.
        let waiting = [
            scope.spawn(|| port::examine(&preferences, caller)),
            scope.spawn(keychain_finding),
            scope.spawn(|| tray::examine(caller)),
            scope.spawn(programs::git),
        ];
        let stored = engine.map_err(Clone::clone).and_then(|engine| engine.examine_stored(caller));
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

fn keychain_finding() -> Finding {
    match Keychain::state() {
        KeychainState::Open => Finding::KeychainOpen,
        KeychainState::Locked => Finding::KeychainLocked,
        KeychainState::Absent => Finding::KeychainAbsent,
        KeychainState::Silent => Finding::KeychainSilent,
    }
}

impl Engine {
    fn examine_stored(&self, caller: &DoctorCaller) -> Result<Vec<Finding>> {
        let workspace = match caller {
            DoctorCaller::Terminal { project: Some(project) } => self.workspace(project).ok(),
            _ => None,
        };
        let Config { run, problems, warnings, .. } = match &workspace {
            Some(workspace) => {
                let mut config = workspace.config.clone();
                config.warnings = workspace.warnings();
                config
            }
            None => self.services().workspaces.user_config()?,
        };
        let mut findings = vec![self.examine_data(), self.examine_model(workspace.as_ref(), &run)];
        if !problems.is_empty() {
            findings.push(Finding::SettingsFaulty { cause: redacted(&problems.join("; ")) });
        } else if warnings.is_empty() {
            findings.push(Finding::SettingsSound);
        }
        findings
            .extend(warnings.into_iter().map(|warning| Finding::SettingsWarning { warning: warning.masked(redacted) }));
        findings.extend(self.examine_extensions()?);
        findings.extend(programs::language_servers(self, workspace.as_ref(), &run)?);
        findings.push(programs::sandbox(workspace.as_ref()));
        Ok(findings)
    }

    fn examine_extensions(&self) -> Result<Vec<Finding>> {
        let browsers = self.clients()?.into_iter().filter(|client| !client.id.starts_with(LOCAL));
        let paired = |Client { name, seen_at, version, fit, .. }| Finding::ExtensionPaired {
            name: Some(name),
            seen_at,
            version,
            fit,
        };
        let mut findings: Vec<_> = browsers.map(paired).collect();
        if findings.is_empty() {
            let seen = self.database().last_seen(UNPAIRED)?;
            findings.push(match seen.version.as_deref().and_then(VersionMatch::of) {
                None => Finding::ExtensionUnpaired,
                fit => Finding::ExtensionPaired { name: None, seen_at: seen.at, version: seen.version, fit },
            });
        }
        Ok(findings)
    }

    #[expect(clippy::disallowed_methods, reason = "the probe is in the data folder")]
    fn examine_data(&self) -> Finding {
        let path = self.data_dir().display();
        let probe = self.data_dir().join(format!("probe-{}", std::process::id()));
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
