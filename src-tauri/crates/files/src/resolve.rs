//! From a path as a model types it to the one real path beneath the root.

use std::collections::VecDeque;
use std::path::{Component, Path, PathBuf};

use crate::volume::{as_windows_opens, plain, volume};
use crate::{Error, Kind, Result, Root, Spellings, path};

const MAX_LINKS: usize = 40;

/// Where a typed path leads.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Resolved {
    /// Project-relative, with no link in it. It need not exist.
    pub path: String,
    /// The names that it had on the way, through links.
    pub aliases: Vec<String>,
}

pub(crate) enum Step {
    Folder,
    Link(String),
    Leaf,
}

/// The files as they are, or as a draft would leave them.
pub(crate) trait Tree {
    fn root(&self) -> &Root;
    fn step(&self, path: &str) -> Result<Option<Step>>;
    /// Finds `name` in `folder`, and gives its path as the folder spells it.
    fn look_up(&self, folder: &str, name: &str) -> Result<Option<(String, Step)>>;
}

impl Step {
    fn on_disk(root: &Root, path: &str, kind: Option<Kind>) -> Result<Self> {
        Ok(match kind {
            Some(Kind::Folder) => Self::Folder,
            Some(Kind::Link) => Self::Link(root.link_target(path)?),
            Some(Kind::File) | None => Self::Leaf,
        })
    }
}

impl Tree for Root {
    fn root(&self) -> &Root {
        self
    }

    fn step(&self, path: &str) -> Result<Option<Step>> {
        self.stat(path)?.map(|stat| Step::on_disk(self, path, stat.kind)).transpose()
    }

    fn look_up(&self, folder: &str, name: &str) -> Result<Option<(String, Step)>> {
        look_up_on_disk(self, &Spellings::new(self), folder, name)
    }
}

impl Root {
    /// Resolves a path that a model or the user typed, following every link.
    pub fn resolve(&self, typed: &str) -> Result<Resolved> {
        resolve(self, typed, true)
    }

    /// Resolves a program's argument as the system would from `folder`, where `\` and `~` may be plain characters.
    pub fn resolve_operand(&self, folder: &str, operand: &str) -> Result<Resolved> {
        if !cfg!(windows) {
            return walk(self, operand, &Path::new(folder).join(operand), true);
        }
        // The rules must see the file that the program will open, however it is spelt.
        let start = Path::new(folder).join(as_windows_opens(operand));
        walk(self, operand, &start, true).or_else(|error| {
            let may_be_short = matches!(error, Error::Refused(_)) && operand.contains('~');
            let full = may_be_short.then(|| self.relative(&self.path().join(&start))).flatten().ok_or(error)?;
            walk(self, operand, Path::new(&full), true)
        })
    }
}

/// With `follow` off, a link at the end of the path is the result itself.
pub(crate) fn resolve(tree: &impl Tree, typed: &str, follow: bool) -> Result<Resolved> {
    let slashed = typed.replace('\\', "/");
    let has_drive = matches!(slashed.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
    if slashed.contains(char::is_control) || slashed.len() > 4096 {
        return Err(Error::Refused("The path holds a control character or is too long. Send a plain path.".into()));
    }
    let start = match slashed.strip_prefix("~/").or((slashed == "~").then_some("")) {
        Some(rest) => std::env::home_dir().ok_or_else(|| Error::Outside(typed.into()))?.join(rest),
        None if has_drive && !cfg!(windows) => return Err(Error::Outside(typed.into())),
        None => PathBuf::from(slashed),
    };
    walk(tree, typed, &start, follow)
}

fn walk(tree: &impl Tree, typed: &str, start: &Path, follow: bool) -> Result<Resolved> {
    let root = tree.root();
    let outside = || Error::Outside(typed.to_owned());
    let mut here = String::new();
    let mut aliases = Vec::new();
    let mut pending = parts_of(root, start, &mut here).ok_or_else(outside)?;
    while let Some(part) = pending.pop_front() {
        if part == ".." {
            if here.is_empty() {
                let rest = pending
                    .iter()
                    .fold(root.path().parent().ok_or_else(outside)?.to_owned(), |path, part| path.join(part));
                pending = parts_of(root, &rest, &mut here).ok_or_else(outside)?;
            } else {
                here.truncate(path::parent(&here).len());
            }
            continue;
        }
        if let Some(fault) = path::windows_fault(&part).filter(|_| cfg!(windows)) {
            return Err(Error::Refused(format!(
                "`{part}` {fault}, which Windows does not allow. Choose another name."
            )));
        }
        let (next, step) = tree.look_up(&here, &part)?.unzip();
        let next = next.unwrap_or_else(|| path::join(&here, &part));
        match step {
            Some(Step::Link(target)) if follow || !pending.is_empty() => {
                if aliases.len() == MAX_LINKS {
                    return Err(Error::Refused(format!("`{typed}` leads into a loop of links. Name the real file.")));
                }
                aliases.push(pending.iter().fold(next, |path, part| path::join(&path, part)));
                let mut through = parts_of(root, Path::new(&target), &mut here).ok_or_else(outside)?;
                through.append(&mut pending);
                pending = through;
            }
            Some(Step::Leaf) if !pending.is_empty() => {
                return Err(Error::Refused(format!("`{next}` is a file, not a folder. Choose another path.")));
            }
            _ => here = next,
        }
    }
    if root.excluded.as_ref().is_some_and(|data| path::beneath(&here, data).is_some()) {
        return Err(outside());
    }
    Ok(Resolved { path: here, aliases })
}

/// The parts still to walk. An absolute path starts again at the root, or gives `None` if it never enters it.
fn parts_of(root: &Root, path: &Path, here: &mut String) -> Option<VecDeque<String>> {
    let named = |path: &Path| -> Option<VecDeque<String>> {
        path.components()
            .filter(|part| *part != Component::CurDir)
            .map(|part| Some(part.as_os_str().to_str()?.to_owned()))
            .collect()
    };
    let path = plain(path);
    let is_on_our_volume = || path.has_root() && [root.path(), &root.real].map(volume).contains(&volume(&path));
    match path.components().next() {
        // Merely looking at a path on another host would connect to it.
        Some(Component::Prefix(_)) if !is_on_our_volume() => None,
        Some(Component::Prefix(_) | Component::RootDir) => {
            here.clear();
            let top = plain(root.path());
            // On Windows, a path that starts with a slash is on the project's volume.
            let path = top.join(&path);
            // The root's path has no link in it, so one that begins with it needs no look at the disk.
            if let Ok(inside) = path.strip_prefix(&top) {
                return named(inside);
            }
            let mut starts: Vec<_> = path.ancestors().collect();
            starts.reverse();
            let (start, entered) = starts.into_iter().find_map(|start| Some((start, root.relative(start)?)))?;
            named(&Path::new(&entered).join(path.strip_prefix(start).ok()?))
        }
        _ => named(&path),
    }
}

/// Finds `name` in `folder` in any Unicode form, and in any letter case that the volume takes for the same.
pub(crate) fn look_up_on_disk(
    root: &Root,
    spellings: &Spellings<'_>,
    folder: &str,
    name: &str,
) -> Result<Option<(String, Step)>> {
    if let Some((spelt, stat)) = spellings.find(folder, name)? {
        let path = path::join(folder, &spelt);
        let step = Step::on_disk(root, &path, stat.kind)?;
        return Ok(Some((path, step)));
    }
    if let Some(spelt) = spellings.equivalent(folder, name) {
        let path = path::join(folder, &spelt);
        return Ok(root.step(&path)?.map(|step| (path, step)));
    }
    // An 8.3 short name such as `GIT~1` opens a file that no folder lists, and would get past every rule. On Windows
    // it need not have a tilde.
    let typed = path::join(folder, name);
    if (cfg!(windows) || name.contains('~')) && root.stat(&typed)?.is_some() {
        return Err(Error::Refused(format!("`{typed}` is a short name. Use the full one.")));
    }
    Ok(None)
}

#[cfg(all(test, windows))]
mod tests {
    use super::*;

    /// An empty project with one link, `l`. Wine can make no junction, so this gives the target as Windows would.
    struct Linked(Root, String);

    impl Tree for Linked {
        fn root(&self) -> &Root {
            &self.0
        }

        fn step(&self, path: &str) -> Result<Option<Step>> {
            Ok((path == "l").then(|| Step::Link(self.1.clone())))
        }

        fn look_up(&self, folder: &str, name: &str) -> Result<Option<(String, Step)>> {
            let path = path::join(folder, name);
            Ok(self.step(&path)?.map(|step| (path, step)))
        }
    }

    #[test]
    fn a_junctions_target_is_followed_only_into_the_project() {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap().display().to_string();
        let through = |target: String| resolve(&Linked(Root::open(folder.path()).unwrap(), target), "l/config", true);
        let inside = through(format!(r"{top}\.git")).unwrap();
        assert_eq!((inside.path.as_str(), &inside.aliases[..]), (".git/config", &["l/config".to_owned()][..]));
        for target in [format!(r"{top}-beside"), format!(r"{top}\a/../.."), r"\\?\Volume{1}\a".into(), r"\".into()] {
            assert!(matches!(through(target.clone()), Err(Error::Outside(_))), "{target}");
        }
    }
}
