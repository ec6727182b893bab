//! Projects, and the rules that the user saved for them.

use codedrop_history::{from_json, to_json};
use codedrop_project::{ConfiguredRule, SavedProject};

use super::{Database, Queried, Tables};
use crate::Result;
use crate::view::{Error, Event, Mode, Origin, Verdict};

const SELECT: &str = "SELECT id, root, added, mode, trusted FROM projects";

/// What the user changes about a project.
pub(crate) enum ProjectEdit<'a> {
    /// Whether browsers are offered it. One that is removed leaves the list too.
    Added(bool),
    Mode(Option<Mode>),
    Trusted(Option<&'a str>),
}

fn read_project(row: &rusqlite::Row<'_>) -> Queried<SavedProject> {
    Ok(SavedProject {
        id: row.get(0)?,
        root: row.get::<_, String>(1)?.into(),
        added: row.get(2)?,
        mode: row.get::<_, Option<String>>(3)?.as_deref().and_then(Mode::named),
        trusted: row.get(4)?,
    })
}

impl Database {
    pub fn project(&self, id: &str) -> Result<SavedProject> {
        let found = self.read(|tables| tables.first(&format!("{SELECT} WHERE id = ?"), [id], read_project))?;
        found.ok_or_else(|| Error::unknown("project"))
    }

    pub fn edit_project(&self, id: &str, edit: ProjectEdit<'_>) -> Result<()> {
        self.project(id)?;
        self.write_synced(|tables| match edit {
            ProjectEdit::Added(added) => {
                tables.execute("UPDATE projects SET added = ?1, listed = ?1 WHERE id = ?2", (added, id))
            }
            ProjectEdit::Mode(mode) => {
                // The new choice also holds for conversations that have entered or left plan mode.
                let reset = "UPDATE conversations SET state_json = json_set(state_json, '$.planning', NULL)
                             WHERE project = ? AND state_json ->> 'planning' IS NOT NULL";
                tables.execute(reset, [id])?;
                tables.execute("UPDATE projects SET mode = ? WHERE id = ?", (mode.map(Mode::as_str), id))
            }
            ProjectEdit::Trusted(fingerprint) => {
                tables.execute("UPDATE projects SET trusted = ? WHERE id = ?", (fingerprint, id))
            }
        })?;
        self.events.emit(Event::Projects);
        Ok(())
    }

    /// Saves a rule for one conversation, or with none for the whole project.
    pub fn save_rule(&self, project: &str, conversation: Option<&str>, verdict: Verdict, rule: &str) -> Result<()> {
        let query = "INSERT OR IGNORE INTO rules (project, conversation, verdict_json, rule) VALUES (?, ?, ?, ?)";
        let conversation = conversation.unwrap_or_default();
        self.write_synced(|tables| tables.execute(query, (project, conversation, to_json(&verdict)?, rule)))?;
        self.events.emit(Event::Projects);
        Ok(())
    }

    pub fn remove_rule(&self, project: &str, id: i64) -> Result<()> {
        self.write_synced(|tables| tables.execute("DELETE FROM rules WHERE project = ? AND id = ?", (project, id)))?;
        self.events.emit(Event::Projects);
        Ok(())
    }
}

impl Tables<'_> {
    /// The projects that the user added, and those that only the terminal has changed.
    pub fn listed_projects(&self) -> Queried<Vec<SavedProject>> {
        let query = format!(
            "{SELECT} WHERE added > 0 OR listed AND EXISTS (SELECT 1 FROM changes WHERE project = projects.id)
             ORDER BY added DESC, root"
        );
        self.all(&query, [], read_project)
    }

    pub fn insert_project(&self, id: &str, root: &str) -> Queried<()> {
        self.execute("INSERT OR IGNORE INTO projects (id, root) VALUES (?, ?)", (id, root)).map(drop)
    }

    /// The rules that were saved for the whole project, and for `conversation`.
    pub fn saved_rules(&self, project: &str, conversation: Option<&str>) -> Queried<Vec<ConfiguredRule>> {
        let query = "SELECT id, verdict_json, rule, conversation = '' FROM rules
                     WHERE project = ? AND conversation IN ('', ?) ORDER BY id";
        self.all(query, (project, conversation.unwrap_or_default()), |row| {
            let rule = row.get::<_, String>(2)?.parse();
            let rule = rule.map_err(|error| rusqlite::Error::ToSqlConversionFailure(Box::new(error)))?;
            let origin = if row.get(3)? { Origin::Saved } else { Origin::Conversation };
            Ok(ConfiguredRule { id: row.get(0)?, verdict: from_json(row, 1)?, rule, origin, active: true })
        })
    }
}
