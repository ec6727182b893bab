//! The rules that the user saved, and the `allow` rules that they have confirmed.

use std::collections::BTreeSet;

use codedrop_history::{from_json, to_json};
use codedrop_project::{ConfiguredRule, Confirmations};

use super::{Conversation, Database, Queried, Tables};
use crate::Result;
use crate::view::{Event, Origin, Verdict};

/// The setting that holds [`Confirmations::waiting_of_user`].
const WAITING_RULES: &str = "waiting-rules";

/// What a saved rule holds for.
#[derive(Clone, Copy)]
pub(crate) enum RuleSpan<'a> {
    Project,
    Conversation(&'a Conversation),
    /// The task that the conversation is at.
    Task(&'a Conversation),
}

impl RuleSpan<'_> {
    /// Its value in the table's `conversation` column.
    fn key(self) -> String {
        match self {
            Self::Project => String::new(),
            Self::Conversation(conversation) => conversation.id.clone(),
            Self::Task(conversation) => format!("{}/{}", conversation.id, conversation.task()),
        }
    }
}

impl Database {
    pub fn save_rule(&self, project: &str, span: RuleSpan<'_>, verdict: Verdict, rule: &str) -> Result<()> {
        self.edit_rules(|tables| tables.insert_rule(project, span, verdict, rule))
    }

    pub fn remove_rule(&self, project: &str, id: i64) -> Result<()> {
        self.edit_rules(|tables| {
            tables.execute("DELETE FROM rules WHERE project = ? AND id = ?", (project, id)).map(drop)
        })
    }

    /// Runs a change to what a project allows, durably, and tells the doors.
    pub fn edit_rules(&self, change: impl FnOnce(&Tables<'_>) -> Queried<()>) -> Result<()> {
        self.write_synced(change)?;
        self.events.emit(Event::Projects);
        Ok(())
    }
}

impl Tables<'_> {
    pub fn insert_rule(&self, project: &str, span: RuleSpan<'_>, verdict: Verdict, rule: &str) -> Queried<()> {
        let query = "INSERT OR IGNORE INTO rules (project, conversation, verdict_json, rule) VALUES (?, ?, ?, ?)";
        self.execute(query, (project, span.key(), to_json(&verdict)?, rule)).map(drop)
    }

    /// The rules that were saved for the whole project, for `conversation`, and for the task that it is at.
    pub fn saved_rules(&self, project: &str, conversation: Option<&Conversation>) -> Queried<Vec<ConfiguredRule>> {
        let own = conversation.map(|conversation| RuleSpan::Conversation(conversation).key());
        let task = conversation.map(|conversation| RuleSpan::Task(conversation).key());
        // Most calls run this, and `IN` or `ORDER BY` would have SQLite build a table each time.
        let query = "SELECT id, verdict_json, rule, conversation FROM rules WHERE project = ?1 AND conversation = ''
            UNION ALL SELECT id, verdict_json, rule, conversation FROM rules WHERE project = ?1 AND conversation = ?2
            UNION ALL SELECT id, verdict_json, rule, conversation FROM rules WHERE project = ?1 AND conversation = ?3";
        let mut rules = self.all(query, (project, &own, &task), |row| {
            let rule = row.get::<_, String>(2)?.parse();
            let rule = rule.map_err(|error| rusqlite::Error::ToSqlConversionFailure(Box::new(error)))?;
            let origin = match row.get::<_, String>(3)? {
                key if key.is_empty() => Origin::Saved,
                key if own.as_ref() == Some(&key) => Origin::Conversation,
                _ => Origin::Task,
            };
            Ok(ConfiguredRule { id: row.get(0)?, verdict: from_json(row, 1)?, rule, origin, active: true })
        })?;
        rules.sort_unstable_by_key(|rule| rule.id);
        Ok(rules)
    }

    pub fn confirmations(&self, project: &str) -> Queried<Confirmations> {
        let confirmed = self.all("SELECT rule FROM confirmed_rules WHERE project = ?", [project], |row| row.get(0))?;
        Ok(Confirmations { of_project: confirmed.into_iter().collect(), waiting_of_user: self.waiting_rules()? })
    }

    pub fn confirm_rule(&self, project: &str, rule: &str) -> Queried<()> {
        self.execute("INSERT OR IGNORE INTO confirmed_rules VALUES (?, ?)", (project, rule)).map(drop)
    }

    /// The rules in the user's own settings that wait to be confirmed. `None` until that file has been read.
    pub fn waiting_rules(&self) -> Queried<Option<BTreeSet<String>>> {
        self.setting(WAITING_RULES)
    }

    pub fn set_waiting_rules(&self, rules: &BTreeSet<String>) -> Queried<()> {
        self.set_setting(WAITING_RULES, rules)
    }
}
