//! A small project and a bundled reply, to try CodeDrop with no account.

use std::path::PathBuf;

use codedrop_files::Draft;
use codedrop_history::Label;
use codedrop_project::Workspace;
use codedrop_protocol::prompt::fill;

use super::Engine;
use crate::Result;
use crate::view::{Door, Error, ErrorCode, Language, NewConversation, Project, Reply};

const FILES: [(&str, &str); 3] = [
    ("README.md", include_str!("../../sample/README.md")),
    ("cart.js", include_str!("../../sample/cart.js")),
    ("package.json", include_str!("../../sample/package.json.txt")),
];
/// The file that the bundled reply adds.
const ADDED: &str = "cart.test.js";

impl Engine {
    pub(super) fn sample_folder(&self) -> PathBuf {
        self.data_dir().join("sample").join("sample-shop")
    }

    /// Makes the sample project if it is not there, and gives its folder.
    #[expect(clippy::disallowed_methods, reason = "the sample is made in the data folder, before it is a project")]
    pub fn make_sample(&self) -> Result<PathBuf> {
        let folder = self.sample_folder();
        if !folder.exists() {
            let made = std::fs::create_dir_all(&folder)
                .and_then(|()| FILES.iter().try_for_each(|(name, text)| std::fs::write(folder.join(name), text)));
            made.map_err(|error| {
                Error::new(
                    ErrorCode::Io,
                    format!("The sample project cannot be made in {}: {error}.", folder.display()),
                )
            })?;
        }
        Ok(folder)
    }

    /// Sends the bundled reply through the real stages.
    pub fn try_sample(&self) -> Result<Project> {
        let project = self.add_project(&self.make_sample()?)?;
        self.turns.cancel_in(&project.id);
        self.reset_sample(&self.workspace(&project.id)?)?;
        let chinese = self.preferences()?.language.resolved() == Language::Chinese;
        let said = if chinese {
            include_str!("../../sample/said.zh-CN.txt")
        } else {
            include_str!("../../sample/said.en.txt")
        };
        let conversation = self
            .open_conversation(Door::Sample, &NewConversation { project: project.id.clone(), ..Default::default() })?;
        let text = fill(include_str!("../../sample/reply.md"), &[("said", said.trim())]);
        self.submit(&conversation, Reply { reply_id: "sample".into(), text, ..Reply::default() })?;
        Ok(project)
    }

    /// A second try starts from the first state again. That is a change like any other, so it can be undone.
    fn reset_sample(&self, workspace: &Workspace) -> Result<()> {
        let history = self.database().history(workspace);
        let locked = history.lock()?;
        let mut draft = Draft::new(&workspace.root);
        for (name, text) in FILES {
            draft.write(name, text)?;
        }
        if draft.exists(ADDED) {
            draft.delete(ADDED)?;
        }
        locked.commit(&draft.finish(), &Label::default())?;
        Ok(())
    }
}
