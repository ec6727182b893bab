//! The files whose text goes into the prompt.

use std::collections::HashSet;
use std::path::Path;

use codedrop_files::{Error as FileError, path};
use codedrop_policy::{CONFIG_FOLDERS, Place, Verdict, is_secret};
use codedrop_protocol::prompt::Guidance;

use crate::text_file::{MAX_BYTES, spelling_in, text_of};
use crate::{Workspace, read_text};

/// What any folder may hold for agents.
const FOLDER_FILES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
/// What only the root holds, each with its folder.
const ROOT_FILES: [(&str, &str); 3] = [("", "CLAUDE.local.md"), (".claude", "CLAUDE.md"), ("", ".cursorrules")];

/// A file that is meant for the model: its text, or why it cannot be used. The problem names the file.
type Found = Result<Guidance, String>;

impl Workspace {
    /// The guidance for a first message: for each kind, the user's own and then the project's.
    pub fn guidance(&self) -> Vec<Guidance> {
        without_repeats(self.guidance_files())
    }

    /// The guidance of each subfolder above `path`.
    pub fn guidance_above(&self, path: &str) -> Vec<Guidance> {
        let files = path::ancestors(path).flat_map(|folder| FOLDER_FILES.map(|name| self.in_folder(folder, name)));
        without_repeats(files.flatten().filter(|found| found.as_ref().is_ok_and(|guidance| guidance.file != path)))
    }

    /// Why each guidance file that is left out cannot be used.
    pub(crate) fn guidance_problems(&self) -> impl Iterator<Item = String> {
        self.guidance_files().into_iter().filter_map(Result::err)
    }

    fn guidance_files(&self) -> Vec<Found> {
        let configured = |name: &str| {
            let in_use = CONFIG_FOLDERS.iter().find(|folder| spelling_in(&self.root.absolute(folder), name).is_some());
            [self.of_user(name), in_use.and_then(|folder| self.in_folder(folder, name))]
        };
        let mut files = Vec::new();
        files.extend(configured("Rules.md"));
        files.extend(configured("instructions.md"));
        files.extend(FOLDER_FILES.map(|name| self.of_user(name)));
        files.extend(self.of_repository());
        files.extend(FOLDER_FILES.map(|name| self.in_folder("", name)));
        files.extend(ROOT_FILES.map(|(folder, name)| self.in_folder(folder, name)));
        files.extend(configured("Memory.md"));
        files.into_iter().flatten().collect()
    }

    fn of_user(&self, name: &str) -> Option<Found> {
        let name = spelling_in(&self.config_dir, name)?;
        let path = self.config_dir.join(&name);
        let text = read_text(&path, &path.display().to_string()).transpose()?;
        Some(text.map(|text| Guidance { file: format!("my own {name}"), text }))
    }

    fn in_folder(&self, folder: &str, name: &str) -> Option<Found> {
        let file = path::join(folder, &spelling_in(&self.root.absolute(folder), name)?);
        Some(self.prompt_text(&file)?.map(|text| Guidance { file, text }))
    }

    /// The guidance of the folders between a project and the top of the repository that it lies in, outermost first.
    fn of_repository(&self) -> Vec<Option<Found>> {
        let folders: Vec<&Path> = self.root.path().ancestors().collect();
        let Some(top) = folders.iter().position(|folder| codedrop_files::has_repository(folder)) else {
            return Vec::new();
        };
        let read = |levels: usize, name: &str| {
            let name = spelling_in(folders[levels], name)?;
            let file = format!("{}{name}", "../".repeat(levels));
            let real = codedrop_files::canonical(folders[levels].join(name)).ok()?;
            let is_own_file = real.parent() == Some(folders[levels]) && is_markdown(&real);
            let text = if is_own_file { self.outside_text(&real, &file) } else { self.linked_text(&real, &file) };
            Some(text?.map(|text| Guidance { file, text }))
        };
        (1..=top).rev().flat_map(|levels| FOLDER_FILES.map(|name| read(levels, name))).collect()
    }

    /// The text of a project's file that goes to the model unasked, or why it cannot. `None` if a rule holds it back.
    pub(crate) fn prompt_text(&self, file: &str) -> Option<Result<String, String>> {
        let unreadable = |cause: &dyn std::fmt::Display| Some(Err(format!("{file}: {cause}")));
        let resolved = match self.root.resolve(file) {
            Ok(resolved) => resolved,
            Err(FileError::Outside(_)) => {
                return match codedrop_files::canonical(self.root.absolute(file)) {
                    Ok(real) => self.linked_text(&real, file),
                    Err(_) => unreadable(&"it is a link that leads nowhere"),
                };
            }
            Err(error) => return unreadable(&error),
        };
        let place = self.place(resolved);
        if place.is_secret() {
            return unreadable(&"it leads to a file that may hold secrets");
        }
        self.may_read(&place).then(|| match self.root.bytes(&place.path, MAX_BYTES) {
            Ok(bytes) => Ok(text_of(&bytes)),
            Err(error) => Err(format!("{file}: {}", error.to_string().trim_end_matches('.'))),
        })
    }

    /// A repository can ship a link to any file of the user's, so one that leads out of it needs trust.
    fn linked_text(&self, real: &Path, file: &str) -> Option<Result<String, String>> {
        if !self.policy.trusted {
            Some(Err(needs_trust(file)))
        } else if !is_markdown(real) || is_secret(&real.to_string_lossy().replace('\\', "/")) {
            Some(Err(format!("{file}: a link out of the project must lead to a Markdown file that is no secret")))
        } else {
            self.outside_text(real, file)
        }
    }

    fn outside_text(&self, real: &Path, file: &str) -> Option<Result<String, String>> {
        let is_denied = self.policy.judge(&[]).denies_outside_read(&real.to_string_lossy());
        (!is_denied && self.may_read(&Place::at(file))).then(|| read_text(real, file).transpose())?
    }

    fn may_read(&self, place: &Place) -> bool {
        self.policy.judge(&[]).read(place).verdict == Verdict::Allow
    }
}

pub(crate) fn needs_trust(link: &str) -> String {
    format!(
        "{link}: it is a link out of the project, and is ignored until the project is trusted (`codedrop projects trust`)"
    )
}

pub(crate) fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md"))
}

/// One agent's file is often a copy of another's, a link to it, or a line that imports it.
fn without_repeats(files: impl IntoIterator<Item = Found>) -> Vec<Guidance> {
    let mut seen: HashSet<String> = ["", "@AGENTS.md", "@./AGENTS.md", "AGENTS.md"].map(String::from).into();
    files.into_iter().flatten().filter(|guidance| seen.insert(guidance.text.trim().to_owned())).collect()
}
