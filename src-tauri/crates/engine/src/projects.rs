//! The folders that CodeDrop works in.

use std::path::{Path, PathBuf};

use codedrop_history::{Durability, project_id};
use rusqlite::OptionalExtension;

use crate::view::{Error, ErrorCode, Event, Mode, Project, ProjectLabel};
use crate::{Engine, Result};

const COLUMNS: &str = "SELECT id, root, added, mode, trusted FROM projects";

#[derive(Debug, Clone)]
pub(crate) struct ProjectRow {
    pub id: String,
    pub root: PathBuf,
    pub added: bool,
    /// The mode that the user chose for it.
    pub mode: Option<Mode>,
    pub trusted: Option<String>,
}

impl ProjectRow {
    fn from(row: &rusqlite::Row<'_>) -> rusqlite::Result<Self> {
        let mode = row.get::<_, Option<String>>(3)?.as_deref().and_then(Mode::named);
        Ok(Self {
            id: row.get(0)?,
            root: row.get::<_, String>(1)?.into(),
            added: row.get(2)?,
            mode,
            trusted: row.get(4)?,
        })
    }

    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or(self.root.as_os_str()).to_string_lossy().into_owned()
    }
}

impl From<Project> for ProjectLabel {
    fn from(Project { id, name, mode, .. }: Project) -> Self {
        Self { id, name, mode }
    }
}

impl Engine {
    pub(crate) fn project_row(&self, id: &str) -> Result<ProjectRow> {
        let found = self.store().read(|db| {
            db.prepare_cached(&format!("{COLUMNS} WHERE id = ?"))?.query_row([id], ProjectRow::from).optional()
        })?;
        found.ok_or_else(|| Error::unknown("project"))
    }

    fn described(&self, row: ProjectRow) -> Project {
        let workspace = self.workspace_of(row.clone(), None);
        Project {
            name: row.name(),
            root: row.root.display().to_string(),
            mode: workspace.as_ref().map_or(row.mode.unwrap_or_default(), |workspace| workspace.policy.mode),
            added: row.added,
            sample: dunce::canonicalize(self.sample_folder()).is_ok_and(|sample| sample == row.root),
            missing: workspace.is_err(),
            id: row.id,
        }
    }

    /// The projects that the user added, and those that only the terminal has changed.
    pub fn projects(&self) -> Result<Vec<Project>> {
        let query = format!(
            "{COLUMNS} WHERE added > 0 OR listed AND EXISTS (SELECT 1 FROM changes WHERE project = projects.id) ORDER BY added DESC, root"
        );
        let rows: Vec<_> = self.store().read(|db| db.prepare(&query)?.query_map([], ProjectRow::from)?.collect())?;
        Ok(rows.into_iter().map(|row| self.described(row)).collect())
    }

    pub fn project(&self, id: &str) -> Result<Project> {
        Ok(self.described(self.project_row(id)?))
    }

    /// The projects that a browser may use.
    pub fn offered_projects(&self) -> Result<Vec<ProjectLabel>> {
        let projects = match &self.0.options.only {
            Some(folder) => vec![self.project_at(folder)?],
            None => self.projects()?.into_iter().filter(|project| project.added).collect(),
        };
        Ok(projects.into_iter().map(ProjectLabel::from).collect())
    }

    pub fn offers(&self, id: &str) -> bool {
        match &self.0.options.only {
            Some(folder) => dunce::canonicalize(folder).is_ok_and(|root| project_id(&root) == id),
            None => self.project_row(id).is_ok_and(|row| row.added),
        }
    }

    /// The project in `folder`, for the terminal. It is not offered to browsers by this.
    pub fn project_at(&self, folder: &Path) -> Result<Project> {
        let invalid = |cause: String| {
            Error::new(
                ErrorCode::Invalid,
                format!("{} cannot be a project: {cause}. Choose another folder.", folder.display()),
            )
        };
        let root = dunce::canonicalize(folder).map_err(|error| invalid(error.to_string()))?;
        let text = root.to_str().ok_or_else(|| invalid("its name is not Unicode".into()))?;
        if !root.is_dir() {
            return Err(invalid("it is not a folder".into()));
        } else if dunce::canonicalize(self.data_dir()).is_ok_and(|data| data == root) {
            return Err(invalid("it holds CodeDrop's own data".into()));
        }
        let id = project_id(&root);
        if self.project_row(&id).is_err() {
            self.store().write(Durability::Lazy, |db| {
                db.execute("INSERT OR IGNORE INTO projects (id, root) VALUES (?, ?)", (&id, text))
            })?;
        }
        self.project(&id)
    }

    /// Offers `folder` to the paired browsers.
    pub fn add_project(&self, folder: &Path) -> Result<Project> {
        let id = self.project_at(folder)?.id;
        self.update_project(&id, "added = ?, listed = 1", true)?;
        self.project(&id)
    }

    /// Withdraws a project from browsers and from the list. Its backups stay, and return if it is added again.
    pub fn remove_project(&self, id: &str) -> Result<()> {
        self.update_project(id, "added = ?, listed = 0", false)?;
        self.cancel_turns_of(id);
        self.stop_preview(id);
        Ok(())
    }

    pub(crate) fn update_project(&self, id: &str, assignment: &str, value: impl rusqlite::ToSql) -> Result<()> {
        self.project_row(id)?;
        self.store().write(Durability::Synced, |db| {
            db.execute(&format!("UPDATE projects SET {assignment} WHERE id = ?"), (value, id))
        })?;
        self.emit(Event::Projects);
        Ok(())
    }

    /// The absolute path of something in a project.
    pub fn locate(&self, project: &str, path: &str) -> Result<PathBuf> {
        let root = self.workspace(project)?.root;
        Ok(root.absolute(&root.resolve(path)?.path))
    }
}
