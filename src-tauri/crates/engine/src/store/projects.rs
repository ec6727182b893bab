//! Projects, and what the user chose for each.

use std::path::Path;

use codedrop_history::to_json;
use codedrop_project::{FolderIdentity, Kinship, SavedProject};

use super::{Database, Queried, Tables};
use crate::Result;
use crate::view::{Error, Event, Mode, Verdict};

const SELECT: &str = "SELECT id, root, added, mode, trusted, check_command, identity_json FROM projects";
const FORGET_TRUST: &str = "UPDATE projects SET trusted = NULL WHERE id = ?";

/// What the user changes about a project.
pub(crate) enum ProjectEdit<'a> {
    /// Whether browsers are offered it. One that is removed leaves the list too.
    Added(bool),
    Mode(Option<Mode>),
    /// The fingerprint of what the user was shown, and the `allow` rules among it.
    Trusted(&'a str, &'a [String]),
    Distrusted,
    Check(Option<&'a str>),
}

fn read_project(row: &rusqlite::Row<'_>) -> Queried<SavedProject> {
    Ok(SavedProject {
        id: row.get(0)?,
        root: row.get::<_, String>(1)?.into(),
        added: row.get(2)?,
        mode: row.get::<_, Option<String>>(3)?.as_deref().and_then(Mode::named),
        trusted: row.get(4)?,
        check: row.get(5)?,
        identity: row.get::<_, Option<String>>(6)?.and_then(|json| serde_json::from_str(&json).ok()),
    })
}

impl Database {
    pub fn project(&self, id: &str) -> Result<SavedProject> {
        self.read(|tables| tables.project(id))?.ok_or_else(|| Error::unknown("project"))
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
            ProjectEdit::Distrusted => tables.execute(FORGET_TRUST, [id]),
            ProjectEdit::Check(line) => {
                tables.execute("UPDATE projects SET check_command = ? WHERE id = ?", (line, id))
            }
            ProjectEdit::Trusted(fingerprint, rules) => {
                for rule in rules {
                    tables.confirm_rule(id, rule)?;
                }
                tables.execute("UPDATE projects SET trusted = ? WHERE id = ?", (fingerprint, id))
            }
        })?;
        self.events.emit(Event::Projects);
        Ok(())
    }

    /// Notes that a project's folder is now the one at `root`. The less sure that is, the less of the user's leave stays.
    pub fn move_project(
        &self,
        saved: &SavedProject,
        root: &Path,
        identity: &FolderIdentity,
        kinship: Kinship,
    ) -> Result<()> {
        let id = &saved.id;
        self.write(|tables| {
            let query = "UPDATE projects SET root = ?, identity_json = ? WHERE id = ?";
            tables.execute(query, (root.to_str(), to_json(identity)?, id))?;
            if kinship > Kinship::Same {
                tables.forget_trust(id)?;
            }
            if kinship > Kinship::Copy {
                let mode = saved.mode.filter(|mode| *mode <= Mode::Default).map(Mode::as_str);
                tables.execute("UPDATE projects SET mode = ?, check_command = NULL WHERE id = ?", (mode, id))?;
                tables.execute(
                    "DELETE FROM rules WHERE project = ? AND verdict_json = ?",
                    (id, to_json(&Verdict::Allow)?),
                )?;
            }
            Ok(())
        })?;
        if kinship > Kinship::Same || saved.root != root {
            self.events.emit(Event::Projects);
        }
        Ok(())
    }
}

impl Tables<'_> {
    pub(super) fn project(&self, id: &str) -> Queried<Option<SavedProject>> {
        self.first(&format!("{SELECT} WHERE id = ?"), [id], read_project)
    }

    /// The projects that the user added, and those that only the terminal has changed.
    pub fn listed_projects(&self) -> Queried<Vec<SavedProject>> {
        let query = format!(
            "{SELECT} WHERE added > 0 OR listed AND EXISTS (SELECT 1 FROM changes WHERE project = projects.id)
             ORDER BY added DESC, root"
        );
        self.all(&query, [], read_project)
    }

    /// Every project, also those that the user removed.
    pub fn all_projects(&self) -> Queried<Vec<SavedProject>> {
        self.all(SELECT, [], read_project)
    }

    /// The projects that were last seen at `root`, the one that was changed last first.
    pub fn projects_at(&self, root: &Path) -> Queried<Vec<SavedProject>> {
        let query =
            format!("{SELECT} WHERE root = ? ORDER BY (SELECT max(id) FROM changes WHERE project = projects.id) DESC");
        self.all(&query, [root.to_str()], read_project)
    }

    pub fn insert_project(&self, id: &str, root: &Path, identity: Option<&FolderIdentity>) -> Queried<()> {
        let query = "INSERT OR IGNORE INTO projects (id, root, identity_json) VALUES (?, ?, ?)";
        self.execute(query, (id, root.to_str(), identity.map(to_json).transpose()?)).map(drop)
    }

    pub fn forget_trust(&self, id: &str) -> Queried<()> {
        self.execute(FORGET_TRUST, [id]).map(drop)
    }
}
