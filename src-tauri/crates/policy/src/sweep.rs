//! Judges the files that a cmdlet finds by itself, through a wildcard or by listing a folder.

use crate::{Decision, Judge, Place, Reason, Surroundings, Verdict};

/// Some of what is beneath a folder. Unlike `grep -r`, PowerShell follows the links that it meets there.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Sweep {
    pub folder: String,
    /// 1 is the folder's own files.
    pub depth: usize,
    /// It takes only files with one of these extensions, in lower case. Empty if it takes all.
    pub endings: Vec<String>,
    /// It prints their contents, and not only their names.
    pub prints: bool,
    /// If `folder` is no folder, it is a name to look for beneath its parent, as with `Get-ChildItem -Recurse`.
    pub may_be_a_name: bool,
}

impl Sweep {
    /// Windows also matches a file by its short name, whose extension is the start of the real one.
    fn takes(&self, path: &str) -> bool {
        let path = path.to_ascii_lowercase();
        let mut extensions = path.split('/').filter_map(|part| Some(part.rsplit_once('.')?.1));
        self.endings.is_empty() || extensions.any(|found| self.endings.iter().any(|ending| found.starts_with(ending)))
    }
}

impl Judge<'_> {
    /// Why `sweep` may not run by itself. `text` is its command.
    pub(crate) fn sweep_objections(&self, sweep: &Sweep, text: &str, around: &dyn Surroundings) -> Vec<Decision> {
        let asks = |reason, subject: &str| Decision::new(Verdict::Ask, reason, subject);
        let mut folder = sweep.folder.as_str();
        if sweep.may_be_a_name && around.find_beneath(folder, &|_| true).is_none() {
            folder = folder.trim_end_matches('/').rsplit_once('/').map_or(".", |(parent, _)| parent);
        }
        let Some(base) = around.place(folder) else { return vec![asks(Reason::OutsideProject, folder)] };
        let Some(links) = around.links_beneath(folder, sweep.depth) else {
            return vec![asks(Reason::NotUnderstood, text)];
        };
        let is_within = |place: &Place| levels_beneath(&base.path, &place.path).is_some_and(|n| n <= sweep.depth);
        let mut found = Vec::new();
        if sweep.prints {
            found = self.held_back_beneath(folder, &|place| is_within(place) && sweep.takes(&place.path), around);
        }
        for link in links {
            found.extend(match around.place(&link) {
                None => Some(asks(Reason::OutsideProject, &link)),
                Some(_) if !sweep.prints => None,
                // What lies behind it has not been looked at.
                Some(place) if !is_within(&place) => Some(asks(Reason::NotUnderstood, text)),
                Some(place) => self.held_back(&place),
            });
        }
        found
    }
}

/// `None` if `path` is not in `folder`.
fn levels_beneath(folder: &str, path: &str) -> Option<usize> {
    let rest = if folder.is_empty() { path } else { path.strip_prefix(folder)?.strip_prefix('/')? };
    Some(rest.split('/').count())
}
