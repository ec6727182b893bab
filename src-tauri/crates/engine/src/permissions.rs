//! The user's own say over a project: its mode, saved rules and trust. No HTTP route reaches these.

use codedrop_history::{Durability, to_json};
use codedrop_policy::Rule;

use crate::view::{Block, Decision, Error, ErrorCode, Event, Mode, Permissions, Reason, RuleEntry, Trial, Verdict};
use crate::{Engine, Result};

impl Engine {
    pub fn permissions(&self, project: &str) -> Result<Permissions> {
        self.workspace(project).map(|workspace| Self::permissions_in(workspace.config))
    }

    /// The same, with the rules that hold for one conversation alone.
    pub fn conversation_permissions(&self, conversation: &str) -> Result<Permissions> {
        self.conversation_workspace(conversation).map(|workspace| Self::permissions_in(workspace.config))
    }

    fn permissions_in(config: crate::config::Config) -> Permissions {
        let rules = config.rules.into_iter();
        let rules = rules.map(|rule| RuleEntry {
            id: rule.id,
            verdict: rule.verdict,
            rule: rule.rule.to_string(),
            origin: rule.origin,
            active: rule.active,
        });
        Permissions {
            mode: config.mode.0,
            mode_origin: config.mode.1,
            rules: rules.collect(),
            trust: config.trust,
            problems: config.problems,
        }
    }

    /// `None` leaves the mode to the settings files.
    pub fn set_mode(&self, project: &str, mode: Option<Mode>) -> Result<()> {
        // The new choice also holds for conversations that have entered or left plan mode.
        let reset = "UPDATE conversations SET state_json = json_set(state_json, '$.planning', NULL) WHERE project = ? AND state_json ->> 'planning' IS NOT NULL";
        self.store().write(Durability::Lazy, |db| db.execute(reset, [project]))?;
        self.update_project(project, "mode = ?", mode.map(Mode::as_str))
    }

    /// Saves a rule for this project in the user's data, and not in the repository.
    pub fn add_rule(&self, project: &str, verdict: Verdict, rule: &str) -> Result<()> {
        self.project_row(project)?;
        self.save_rule(project, "", verdict, rule)
    }

    pub(crate) fn save_rule(&self, project: &str, conversation: &str, verdict: Verdict, rule: &str) -> Result<()> {
        let rule =
            rule.parse::<Rule>().map_err(|error| Error::new(ErrorCode::Invalid, format!("{error}.")))?.to_string();
        let query = "INSERT OR IGNORE INTO rules (project, conversation, verdict_json, rule) VALUES (?, ?, ?, ?)";
        self.store()
            .write(Durability::Synced, |db| db.execute(query, (project, conversation, to_json(&verdict)?, rule)))?;
        self.emit(Event::Projects);
        Ok(())
    }

    pub fn remove_rule(&self, project: &str, id: i64) -> Result<()> {
        self.store().write(Durability::Synced, |db| {
            db.execute("DELETE FROM rules WHERE project = ? AND id = ?", (project, id))
        })?;
        self.emit(Event::Projects);
        Ok(())
    }

    /// Trusts what the project asked for when it had this fingerprint.
    pub fn trust(&self, project: &str, fingerprint: &str) -> Result<()> {
        if self.workspace(project)?.sound()?.config.trust.fingerprint != fingerprint {
            return Err(Error::new(ErrorCode::Stale, "The project's settings have just changed. Look at them again."));
        }
        self.update_project(project, "trusted = ?", fingerprint)
    }

    pub fn distrust(&self, project: &str) -> Result<()> {
        self.update_project(project, "trusted = ?", None::<String>)
    }

    /// What would be decided, without doing anything.
    pub fn explain(&self, project: &str, trial: &Trial) -> Result<Decision> {
        let workspace = self.workspace(project)?.sound()?;
        let (tool, typed) = match trial {
            Trial::Command { line } => ("run_command", line),
            Trial::Read { path } => ("read_file", path),
            Trial::Change { path } => ("edit_file", path),
        };
        let names: Vec<_> = codedrop_tools::find(tool).into_iter().flat_map(|tool| tool.declaration.names()).collect();
        let judge = workspace.policy.judge(&names);
        if let Trial::Command { line } = trial {
            return Ok(workspace.judge_command(judge, line, "")?.decision);
        }
        let place = match workspace.root.resolve(typed.trim()) {
            Err(codedrop_files::Error::Outside(path)) => {
                return Ok(Decision::new(Verdict::Deny, Reason::Blocked { block: Block::OutsideProject }, path));
            }
            resolved => workspace.place(resolved?),
        };
        let (read, change) = (judge.read(&place), judge.change(&place));
        Ok(if matches!(trial, Trial::Read { .. }) || read.verdict > change.verdict { read } else { change })
    }
}
