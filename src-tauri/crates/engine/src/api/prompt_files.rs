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

    /// What may follow an `@` and `typed`, of [`Self::file_paths`]: the files and folders that start so, a folder with
    /// its slash. Failing those, the files that have it anywhere in their path, the shortest first.
    pub fn complete_path(&self, project: &str, typed: &str, limit: usize) -> Result<Vec<String>> {
        let typed = typed.trim_start_matches('"').replace('\\', "/").to_lowercase();
        let paths = self.file_paths(project)?;
        let depth = typed.matches('/').count() + 1;
        let starting = paths.iter().filter(|path| path.to_lowercase().starts_with(&typed));
        let mut found: Vec<String> = starting.map(|path| path.split_inclusive('/').take(depth).collect()).collect();
        found.dedup();
        if found.is_empty() {
            found = paths.into_iter().filter(|path| path.to_lowercase().contains(&typed)).collect();
            found.sort_by_key(String::len);
        }
        found.truncate(limit);
        Ok(found)
    }

    /// What follows each `@` of `request` that attaches nothing. A missing file is not told from one that may not go.
    pub fn unknown_mentions(&self, project: &str, request: &str) -> Result<Vec<String>> {
        super::conversations::check_size(request)?;
        Ok(self.valid_workspace(project)?.unknown_mentions(request))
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
