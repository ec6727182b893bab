//! The paths that `@` may name.

use codedrop_files::{Kind, Walker};

use crate::view::Verdict;
use crate::{Engine, Result};

impl Engine {
    /// The project's files that may go to a model unasked, in order.
    pub fn file_paths(&self, project: &str) -> Result<Vec<String>> {
        let workspace = self.workspace(project)?.sound()?;
        let (judge, found) = (workspace.policy.judge(&[]), Walker::new(&workspace.root).walk(""));
        let files =
            found.into_iter().filter(|found| found.kind != Kind::Folder && !found.ignored).map(|found| found.path);
        let mut paths: Vec<_> =
            files.filter(|path| judge.read(&workspace.place_at(path)).verdict == Verdict::Allow).collect();
        paths.sort();
        Ok(paths)
    }
}
