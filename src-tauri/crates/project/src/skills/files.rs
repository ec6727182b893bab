//! Finds the files of skills, subagents and slash commands: the project's own first, then the user's.

use std::collections::HashSet;
use std::path::Path;

use codedrop_files::{Error as FileError, path};
use codedrop_policy::CONFIG_FOLDERS;
use codedrop_protocol::one_line;

use super::front_matter::Page;
use crate::guidance::{is_markdown, needs_trust};
use crate::text_file::{is_present, spelling_in};
use crate::{Workspace, read_text};

const MAX_OF_A_KIND: usize = 500;
const MAX_NAME_CHARS: usize = 80;
const SKILL_FILE: &str = "SKILL.md";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PromptFileKind {
    Skill,
    Subagent,
    Command,
}

/// The file of one skill, subagent or slash command.
pub(crate) struct PromptFile {
    /// The name of its file or folder.
    pub stem: String,
    /// The name in its front matter, or else its stem.
    pub name: String,
    /// The folder that a skill has to itself, if tools can read it.
    pub folder: Option<String>,
    /// A problem names the file.
    pub page: Result<Page, String>,
}

impl PromptFileKind {
    pub const ALL: [Self; 3] = [Self::Skill, Self::Subagent, Self::Command];

    fn folder(self) -> &'static str {
        match self {
            Self::Skill => "skills",
            Self::Subagent => "agents",
            Self::Command => "commands",
        }
    }

    /// Each file of this kind in `folder`: its stem, and its path from there.
    fn files_in(self, folder: &Path) -> Vec<(String, String)> {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort();
        let file_of = |name: String| {
            let entry = folder.join(&name);
            if self == Self::Skill && !entry.is_file() {
                let file = spelling_in(&entry, SKILL_FILE).unwrap_or_else(|| SKILL_FILE.into());
                return Some((name.clone(), path::join(&name, &file)));
            }
            let stem = name.rsplit_once('.').filter(|_| is_markdown(&entry))?.0;
            (self != Self::Skill || !stem.eq_ignore_ascii_case("README")).then(|| (stem.to_owned(), name.clone()))
        };
        names.into_iter().filter(|name| !name.starts_with('.')).filter_map(file_of).take(MAX_OF_A_KIND).collect()
    }
}

impl PromptFile {
    fn new(kind: PromptFileKind, stem: String, shown: &str, text: Result<String, String>) -> Self {
        let page = text.and_then(|text| Page::parse(&text, shown));
        let given = page.as_ref().ok().filter(|_| kind != PromptFileKind::Command).and_then(|page| page.text("name"));
        Self { name: one_line(given.as_deref().unwrap_or(&stem), MAX_NAME_CHARS), stem, folder: None, page }
    }
}

impl Workspace {
    /// The files of one kind. Of two with one name the nearer counts, unless it cannot be used.
    pub(crate) fn prompt_files(&self, kind: PromptFileKind) -> Vec<PromptFile> {
        let mut files: Vec<_> = CONFIG_FOLDERS.iter().flat_map(|config| self.project_files(config, kind)).collect();
        let own = self.config_dir.join(kind.folder());
        for (stem, file) in kind.files_in(&own) {
            let shown = format!("the user's own {}/{file}", kind.folder());
            let text = read_text(&own.join(&file), &shown).and_then(|text| text.ok_or_else(|| missing(&shown)));
            files.push(PromptFile::new(kind, stem, &shown, text));
        }
        files.sort_by_key(|file| file.page.is_err());
        let mut names = HashSet::new();
        files.retain(|file| file.page.is_err() || names.insert(file.name.to_lowercase()));
        files
    }

    fn project_files(&self, config: &str, kind: PromptFileKind) -> Vec<PromptFile> {
        let folder = path::join(config, kind.folder());
        let is_outside = |path: &str| matches!(self.root.resolve(path), Err(FileError::Outside(_)));
        if !self.policy.trusted && is_present(&self.root.absolute(&folder)) && is_outside(&folder) {
            return vec![PromptFile::new(kind, kind.folder().into(), &folder, Err(needs_trust(&folder)))];
        }
        let read = |(stem, file): (String, String)| {
            let has_own_folder = file.contains('/');
            let file = path::join(&folder, &file);
            let text =
                if is_present(&self.root.absolute(&file)) { self.prompt_text(&file)? } else { Err(missing(&file)) };
            let own_folder = (has_own_folder && !is_outside(&file)).then(|| path::parent(&file).to_owned());
            Some(PromptFile { folder: own_folder, ..PromptFile::new(kind, stem, &file, text) })
        };
        kind.files_in(&self.root.absolute(&folder)).into_iter().filter_map(read).collect()
    }
}

fn missing(file: &str) -> String {
    format!("{file}: there is no such file")
}
