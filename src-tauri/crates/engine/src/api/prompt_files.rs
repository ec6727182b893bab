//! What a request may name: skills, subagents, slash commands and files.

use codedrop_files::{Kind, Walker};
use codedrop_project::{GuardedView, Skill, SlashCommand, Subagent};

use super::Engine;
use crate::Result;
use crate::view::{Error, ErrorCode, Verdict};

/// A file with a mistake is left out of these lists, and named by [`Engine::library_problems`].
impl Engine {
    pub fn skills(&self, project: &str) -> Result<Vec<Skill>> {
        Ok(self.valid_workspace(project)?.skills())
    }

    pub fn subagents(&self, project: &str) -> Result<Vec<Subagent>> {
        Ok(self.valid_workspace(project)?.subagents())
    }

    pub fn slash_commands(&self, project: &str) -> Result<Vec<SlashCommand>> {
        Ok(self.valid_workspace(project)?.slash_commands())
    }

    /// The mistakes in skills, subagents and commands, each with its file and line.
    pub fn library_problems(&self, project: &str) -> Result<Vec<String>> {
        Ok(self.workspace(project)?.prompt_file_problems())
    }

    /// The project's files that may go to a model unasked, in order.
    pub fn file_paths(&self, project: &str) -> Result<Vec<String>> {
        let workspace = self.valid_workspace(project)?;
        let judge = workspace.policy.judge(&[]);
        let files = Walker::new(&workspace.root)
            .walk("")
            .into_iter()
            .filter(|found| found.kind != Kind::Folder && !found.ignored);
        let mut paths: Vec<_> = files.map(|found| found.path).collect();
        paths.retain(|path| judge.read(&workspace.place_at(path)).verdict == Verdict::Allow);
        paths.sort();
        Ok(paths)
    }

    /// A file of at most `max_bytes`, if the rules let it go to the model unasked.
    pub fn read_bytes(&self, conversation: &str, path: &str, max_bytes: u64) -> Result<Vec<u8>> {
        let workspace = self.conversation_workspace(conversation)?;
        let real = workspace.root.resolve(path)?.path;
        match GuardedView::new(&workspace, &[]).withheld(path) {
            Some(refusal) => Err(Error::new(ErrorCode::Forbidden, refusal.output.render())),
            None => Ok(workspace.root.bytes(&real, max_bytes)?),
        }
    }
}
