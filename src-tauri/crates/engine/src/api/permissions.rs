//! The user's own say over a project: its mode, saved rules and trust.

use codedrop_policy::{Access, Author, Command, CommandText, Place};
use codedrop_project::{Config, ConfiguredRule};
use codedrop_tools::Typical;

use super::Engine;
use crate::Result;
use crate::store::{ProjectEdit, RuleSpan};
use crate::view::{
    Block, CheckCommand, ConfigWarning, Decision, Error, ErrorCode, Mode, Origin, Permissions, Reason, RuleEntry,
    SandboxObstacle, Trial, Verdict,
};

fn permissions_in(config: Config) -> Permissions {
    let entry = |ConfiguredRule { id, verdict, rule, origin, active }| RuleEntry {
        id,
        verdict,
        rule: rule.to_string(),
        origin,
        active,
    };
    Permissions {
        mode: config.mode.0,
        mode_origin: config.mode.1,
        rules: config.rules.into_iter().map(entry).collect(),
        trust: config.trust,
        problems: config.problems,
    }
}

impl Engine {
    /// The project's mode, rules and trust.
    pub fn permissions(&self, project: &str) -> Result<Permissions> {
        Ok(permissions_in(self.workspace(project)?.config))
    }

    /// The permissions of a conversation's project, with the rules that hold for that conversation alone.
    pub fn conversation_permissions(&self, conversation: &str) -> Result<Permissions> {
        Ok(permissions_in(self.services().workspaces.of_conversation(conversation)?.config))
    }

    /// Saves the project's mode. `None` leaves it to the settings files.
    pub fn set_mode(&self, project: &str, mode: Option<Mode>) -> Result<()> {
        self.database().edit_project(project, ProjectEdit::Mode(mode))
    }

    /// Why auto mode has no sandbox for the project's commands, if it has none.
    pub fn sandbox_obstacle(&self, project: &str) -> Result<Option<SandboxObstacle>> {
        Ok(self.workspace(project)?.sandboxer().err().map(|absent| absent.obstacle))
    }

    /// What is amiss in the project's configuration or the user's, and stops nothing.
    pub fn config_warnings(&self, project: &str) -> Result<Vec<ConfigWarning>> {
        Ok(self.workspace(project)?.warnings())
    }

    /// Saves a rule for this project in the user's data, and not in the repository. One that can never match is refused.
    pub fn add_rule(&self, project: &str, verdict: Verdict, rule: &str) -> Result<()> {
        let text = rule.trim();
        if let Err(flaw) = self.workspace(project)?.parse_rule(verdict, text) {
            return Err(Error::new(ErrorCode::Invalid, format!("The rule `{text}` {flaw}.")));
        }
        self.database().edit_rules(|tables| {
            if verdict == Verdict::Allow {
                tables.confirm_rule(project, text)?;
            }
            tables.insert_rule(project, RuleSpan::Project, verdict, text)
        })
    }

    /// Lets an `allow` rule that [waits](ConfigWarning::rule_to_confirm) count as it is written. One in the user's own
    /// settings then does so in every project.
    pub fn confirm_rule(&self, project: &str, rule: &str) -> Result<()> {
        let config = self.valid_workspace(project)?.config;
        let origins: Vec<_> =
            config.unconfirmed_rules().filter(|(text, _)| text == rule).map(|(_, origin)| origin).collect();
        if origins.is_empty() {
            return Err(Error::new(
                ErrorCode::Stale,
                "That rule does not wait to be confirmed. Look at the rules again.",
            ));
        }
        self.services().workspaces.take_stock()?;
        self.database().edit_rules(|tables| {
            for origin in origins {
                if let Origin::UserFile { .. } = origin {
                    let mut waiting = tables.waiting_rules()?.unwrap_or_default();
                    waiting.remove(rule);
                    tables.set_waiting_rules(&waiting)?;
                } else {
                    tables.confirm_rule(project, rule)?;
                }
            }
            Ok(())
        })
    }

    /// The command that checks the project after a turn has changed it.
    pub fn check_command(&self, project: &str) -> Result<CheckCommand> {
        Ok(self.workspace(project)?.check_command())
    }

    /// Saves the project's check command in the user's data. `None` or a blank line leaves it to the settings files.
    pub fn set_check_command(&self, project: &str, line: Option<&str>) -> Result<()> {
        self.database().edit_project(project, ProjectEdit::Check(line.map(str::trim).filter(|line| !line.is_empty())))
    }

    /// Removes a saved rule, by the id of its [`RuleEntry`].
    pub fn remove_rule(&self, project: &str, id: i64) -> Result<()> {
        self.database().remove_rule(project, id)
    }

    /// Trusts what the project asked for when it had this fingerprint.
    pub fn trust(&self, project: &str, fingerprint: &str) -> Result<()> {
        let config = self.valid_workspace(project)?.config;
        if config.trust.fingerprint != fingerprint {
            return Err(Error::new(ErrorCode::Stale, "The project's settings have just changed. Look at them again."));
        }
        let shown = config.rules.iter().filter(|configured| {
            configured.verdict == Verdict::Allow && matches!(configured.origin, Origin::ProjectFile { .. })
        });
        let shown: Vec<_> = shown.map(|configured| configured.rule.to_string()).collect();
        self.database().edit_project(project, ProjectEdit::Trusted(fingerprint, &shown))
    }

    /// Takes the user's trust back.
    pub fn distrust(&self, project: &str) -> Result<()> {
        self.database().edit_project(project, ProjectEdit::Distrusted)
    }

    /// What would be decided, without doing anything.
    pub fn explain(&self, project: &str, trial: &Trial) -> Result<Decision> {
        let workspace = self.valid_workspace(project)?;
        let decide = |tool: Typical, access: Access| workspace.judge(&tool.names(), &access, Author::Model).decision;
        let (tool, typed) = match trial {
            Trial::Read { path } => (Typical::Read, path),
            Trial::Change { path } => (Typical::Change, path),
            Trial::Command { line } => {
                let text = CommandText::Line(line.clone());
                let dialect = workspace.shell()?.dialect();
                let confinement = (workspace.policy.mode == Mode::Auto).then(|| workspace.confinement());
                let folder = Place::default();
                let command = Command { text, dialect, folder, reads: Vec::new(), changes: Vec::new(), confinement };
                return Ok(decide(Typical::Command, Access::Run(Box::new(command))));
            }
        };
        let place = match workspace.root.resolve(typed.trim()) {
            Err(codedrop_files::Error::Outside(path)) => {
                return Ok(Decision::new(Verdict::Deny, Reason::Blocked { block: Block::OutsideProject }, path));
            }
            resolved => workspace.place(resolved?),
        };
        let read = decide(tool, Access::Read(place.clone()));
        let change = decide(tool, Access::Change(place));
        Ok(if tool == Typical::Read || read.verdict > change.verdict { read } else { change })
    }
}
