//! The user's own say over a project: its mode, saved rules and trust.

use codedrop_policy::{Access, Author, Command, CommandText, Place, Rule};
use codedrop_project::{Config, ConfiguredRule};
use codedrop_tools::Typical;

use super::Engine;
use crate::Result;
use crate::store::ProjectEdit;
use crate::view::{Block, Decision, Error, ErrorCode, Mode, Permissions, Reason, RuleEntry, Trial, Verdict};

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

    /// Saves a rule for this project in the user's data, and not in the repository.
    pub fn add_rule(&self, project: &str, verdict: Verdict, rule: &str) -> Result<()> {
        self.database().project(project)?;
        let rule = rule.parse::<Rule>().map_err(|error| Error::new(ErrorCode::Invalid, format!("{error}.")))?;
        self.database().save_rule(project, None, verdict, &rule.to_string())
    }

    /// Removes a saved rule, by the id of its [`RuleEntry`].
    pub fn remove_rule(&self, project: &str, id: i64) -> Result<()> {
        self.database().remove_rule(project, id)
    }

    /// Trusts what the project asked for when it had this fingerprint.
    pub fn trust(&self, project: &str, fingerprint: &str) -> Result<()> {
        if self.valid_workspace(project)?.config.trust.fingerprint != fingerprint {
            return Err(Error::new(ErrorCode::Stale, "The project's settings have just changed. Look at them again."));
        }
        self.database().edit_project(project, ProjectEdit::Trusted(Some(fingerprint)))
    }

    /// Takes the user's trust back.
    pub fn distrust(&self, project: &str) -> Result<()> {
        self.database().edit_project(project, ProjectEdit::Trusted(None))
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
                let command =
                    Command { text, dialect, folder: Place::default(), reads: Vec::new(), changes: Vec::new() };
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
