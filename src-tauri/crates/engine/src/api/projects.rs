//! The folders that CodeDrop works in.

use std::path::{Path, PathBuf};

use codedrop_project::SavedProject;

use super::Engine;
use crate::Result;
use crate::services::code::quoting;
use crate::services::folders;
use crate::store::ProjectEdit;
use crate::view::{Error, ErrorCode, Project, ProjectLabel};

impl Engine {
    fn describe(&self, saved: SavedProject) -> Project {
        let workspace = self.workspace(&saved.id);
        Project {
            name: saved.name(),
            root: saved.root.display().to_string(),
            mode: workspace.as_ref().map_or(saved.mode.unwrap_or_default(), |workspace| workspace.policy.mode),
            added: saved.added,
            sample: codedrop_files::canonical(self.sample_folder()).is_ok_and(|sample| sample == saved.root),
            missing: workspace.is_err(),
            id: saved.id,
        }
    }

    /// The projects that the user added, and those that only the terminal has changed.
    pub fn projects(&self) -> Result<Vec<Project>> {
        let listed = self.database().read(|tables| tables.listed_projects())?;
        Ok(listed.into_iter().map(|saved| self.describe(saved)).collect())
    }

    pub fn project(&self, id: &str) -> Result<Project> {
        Ok(self.describe(self.database().project(id)?))
    }

    /// The projects that a browser may use.
    pub fn offered_projects(&self) -> Result<Vec<ProjectLabel>> {
        let projects = match &self.options().only {
            Some(folder) => vec![self.project_at(folder)?],
            None => {
                let mut added: Vec<_> = self.projects()?.into_iter().filter(|project| project.added).collect();
                // The extension chooses a project by itself only if there is one, so the sample makes way.
                if added.iter().any(|project| !project.sample && !project.missing) {
                    added.retain(|project| !project.sample);
                }
                added
            }
        };
        Ok(projects.into_iter().map(ProjectLabel::from).collect())
    }

    /// Whether a browser may use the project.
    pub fn offers(&self, id: &str) -> bool {
        match &self.options().only {
            Some(folder) => self.saved_at(folder).is_ok_and(|saved| saved.id == id),
            None => self.database().project(id).is_ok_and(|saved| saved.added),
        }
    }

    /// The project in `folder`, for the terminal. It is not offered to browsers by this.
    pub fn project_at(&self, folder: &Path) -> Result<Project> {
        Ok(self.describe(self.saved_at(folder)?))
    }

    fn saved_at(&self, folder: &Path) -> Result<SavedProject> {
        let invalid = |cause: String| {
            Error::new(
                ErrorCode::Invalid,
                format!("{} cannot be a project: {cause}. Choose another folder.", folder.display()),
            )
        };
        let root = codedrop_files::canonical(folder).map_err(|error| invalid(error.to_string()))?;
        if root.to_str().is_none() {
            return Err(invalid("its name is not Unicode".into()));
        } else if !root.is_dir() {
            return Err(invalid("it is not a folder".into()));
        } else if codedrop_files::canonical(self.data_dir()).is_ok_and(|data| data == root) {
            return Err(invalid("it holds CodeDrop's own data".into()));
        }
        folders::project_at(self.database(), &root)
    }

    /// Offers `folder` to the paired browsers.
    pub fn add_project(&self, folder: &Path) -> Result<Project> {
        let id = self.saved_at(folder)?.id;
        self.database().edit_project(&id, ProjectEdit::Added(true))?;
        self.project(&id)
    }

    /// Withdraws a project from browsers and from the list. Its backups stay, and return if it is added again.
    pub fn remove_project(&self, id: &str) -> Result<()> {
        self.database().edit_project(id, ProjectEdit::Added(false))?;
        self.turns.cancel_in(id);
        self.stop_preview(id);
        quoting::forget_index(self.data_dir(), id);
        Ok(())
    }

    /// The absolute path of something in a project.
    pub fn locate(&self, project: &str, path: &str) -> Result<PathBuf> {
        let root = self.workspace(project)?.root;
        Ok(root.absolute(&root.resolve(path)?.path))
    }
}
