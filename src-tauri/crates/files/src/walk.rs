//! Walks folders by the project's ignore rules, in a stable order, without following links.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;

use crate::root::kind_of;
use crate::{Kind, Root, Stat, path};

const SKIPPED: [&str; 5] = [".git", ".svn", ".hg", ".codedrop-backup", ".codedrop-trash"];
/// Ignored where no ignore file says otherwise. So is a folder with a `pyvenv.cfg`.
const USUALLY_IGNORED: [&str; 5] = ["node_modules", "target", ".venv", "venv", "__pycache__"];
const MOST_IGNORE_BYTES: u64 = 1 << 20;
/// The most text of ignore files whose compiled rules are kept for the next walk.
const MOST_COMPILED_BYTES: usize = 256 * 1024;

/// The text of each ignore file that a walk met, by its folder. A folder above the root is `..`, `../..` and so on.
pub type IgnoreFiles = BTreeMap<String, String>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found {
    pub path: String,
    pub kind: Kind,
    pub ignored: bool,
    /// Only from a walk [`Walker::with_stats`].
    pub stat: Option<Stat>,
}

/// The ignore rules that hold in one folder, innermost last.
#[derive(Clone, Default)]
pub(crate) struct Scope(Vec<Arc<(String, Arc<Gitignore>)>>);

/// Whether an earlier walk ignored a folder, if it met it.
type WasIgnored<'a> = &'a (dyn Fn(&str) -> Option<bool> + Sync);

pub struct Walker<'a> {
    root: &'a Root,
    frozen: Option<(&'a IgnoreFiles, WasIgnored<'a>)>,
    met: Mutex<IgnoreFiles>,
    stats: bool,
}

impl<'a> Walker<'a> {
    pub fn new(root: &'a Root) -> Self {
        Self { root, frozen: None, met: Mutex::default(), stats: false }
    }

    pub fn with_stats(self) -> Self {
        Self { stats: true, ..self }
    }

    /// Goes by the ignore files of an earlier walk.
    pub fn frozen(self, files: &'a IgnoreFiles, was_ignored: WasIgnored<'a>) -> Self {
        Self { frozen: Some((files, was_ignored)), ..self }
    }

    pub fn ignore_files(self) -> IgnoreFiles {
        self.met.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// All that is beneath `folder`. Ignored things are listed and marked, but an ignored folder is not entered.
    pub fn walk(&self, folder: &str) -> Vec<Found> {
        self.descend(folder, &self.scope_above(folder))
    }

    fn descend(&self, folder: &str, outer: &Scope) -> Vec<Found> {
        let (children, scope) = self.children(folder, outer);
        let entered = |found: &Found| found.kind == Kind::Folder && !found.ignored;
        let folders: Vec<_> = children.iter().filter(|found| entered(found)).collect();
        let mut beneath = match folders[..] {
            [] => return children,
            [only] => vec![self.descend(&only.path, &scope)],
            _ => folders.par_iter().map(|found| self.descend(&found.path, &scope)).collect(),
        }
        .into_iter();
        let mut all = Vec::new();
        for found in children {
            let inner = entered(&found).then(|| beneath.next()).flatten();
            all.push(found);
            all.extend(inner.unwrap_or_default());
        }
        all
    }

    /// The rules that reach `folder` from above. There are none inside an ignored folder that was asked for by name.
    pub(crate) fn scope_above(&self, folder: &str) -> Scope {
        let mut scope = self.repository_scope();
        let mut outer = "";
        for inner in path::ancestors(folder).chain([folder]).filter(|inner| !inner.is_empty()) {
            scope = self.entered(scope, outer, true);
            if scope.verdict(inner, true) == Some(true) {
                scope = Scope::default();
            }
            outer = inner;
        }
        scope
    }

    /// The rules of the repository around a project that is one of its subfolders.
    fn repository_scope(&self) -> Scope {
        let root = self.root.path();
        let depth = root.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
        let mut scope = Scope::default();
        for (up, folder) in root.ancestors().enumerate().take(depth + 1).skip(1).collect::<Vec<_>>().into_iter().rev() {
            let text = self.ignore_text(&vec![".."; up].join("/"), || read_outer(&folder.join(".gitignore")));
            let down = root.strip_prefix(folder).unwrap_or(root).to_string_lossy().replace('\\', "/");
            let Some(rules) = text.as_deref().map(compile) else { continue };
            // A repository that ignores the whole project, as one for dotfiles does, says nothing about its files.
            if rules.matched_path_or_any_parents(&down, true).is_ignore() {
                return Scope::default();
            }
            scope.0.push(Arc::new((format!("/{down}"), rules)));
        }
        scope
    }

    fn ignore_text(&self, key: &str, read: impl FnOnce() -> Option<String>) -> Option<String> {
        let text = self.frozen.map_or_else(read, |(files, _)| files.get(key).cloned())?;
        self.met.lock().unwrap_or_else(PoisonError::into_inner).insert(key.to_owned(), text.clone());
        Some(text)
    }

    fn entered(&self, mut scope: Scope, folder: &str, may_have_rules: bool) -> Scope {
        let read = |name: &str| {
            self.root.bytes(&path::join(folder, name), MOST_IGNORE_BYTES).ok().map(|bytes| crate::decode(&bytes, None))
        };
        let has_rules = |text: &String| text.lines().any(|line| !line.trim().is_empty() && !line.starts_with('#'));
        let own = || match (
            may_have_rules.then(|| read(".gitignore")).flatten(),
            folder.is_empty().then(|| read(".git/info/exclude")).flatten().filter(has_rules),
        ) {
            (Some(own), Some(excluded)) => Some(format!("{excluded}\n{own}")),
            (own, excluded) => own.or(excluded),
        };
        scope.0.extend(self.ignore_text(folder, own).map(|text| Arc::new((folder.to_owned(), compile(&text)))));
        scope
    }

    /// What is in `folder`, and the rules that hold there. What cannot be listed or named is left out.
    pub(crate) fn children(&self, folder: &str, outer: &Scope) -> (Vec<Found>, Scope) {
        let entries = std::fs::read_dir(self.root.absolute(folder)).into_iter().flatten().flatten();
        let found = |entry: std::fs::DirEntry| {
            let name = entry.file_name().into_string().ok().filter(|name| !SKIPPED.contains(&name.as_str()))?;
            let stat = if self.stats { Some(Stat::of(&entry.metadata().ok()?)) } else { None };
            let path = Some(path::join(folder, &name)).filter(|path| Some(path) != self.root.excluded.as_ref())?;
            Some(Found { path, kind: kind_of(entry.file_type().ok()?)?, ignored: false, stat })
        };
        let mut children: Vec<Found> = entries.filter_map(found).collect();
        children.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let scope =
            self.entered(outer.clone(), folder, children.iter().any(|found| path::name(&found.path) == ".gitignore"));
        for found in &mut children {
            let is_folder = found.kind == Kind::Folder;
            let known = self.frozen.filter(|_| is_folder).and_then(|(_, was_ignored)| was_ignored(&found.path));
            let usual = || {
                USUALLY_IGNORED.contains(&path::name(&found.path))
                    || self.root.absolute(&found.path).join("pyvenv.cfg").exists()
            };
            found.ignored = known
                .or_else(|| scope.verdict(&found.path, is_folder))
                .unwrap_or_else(|| is_folder && scope.0.is_empty() && usual());
        }
        (children, scope)
    }
}

impl Scope {
    /// Whether the innermost rule that speaks of `path` ignores it.
    fn verdict(&self, path: &str, is_folder: bool) -> Option<bool> {
        self.0.iter().rev().find_map(|level| {
            let (folder, rules) = &**level;
            let matched = match folder.strip_prefix('/') {
                Some(down) => rules.matched(path::join(down, path), is_folder),
                None => rules.matched(path::beneath(path, folder)?, is_folder),
            };
            (!matched.is_none()).then(|| matched.is_ignore())
        })
    }
}

fn read_outer(file: &Path) -> Option<String> {
    std::fs::metadata(file).ok().filter(|meta| meta.is_file() && meta.len() <= MOST_IGNORE_BYTES)?;
    Some(crate::decode(&std::fs::read(file).ok()?, None))
}

fn compile(text: &str) -> Arc<Gitignore> {
    /// With the length of all the texts.
    type Compiled = (HashMap<String, Arc<Gitignore>>, usize);
    static COMPILED: LazyLock<Mutex<Compiled>> = LazyLock::new(Mutex::default);
    let compiled = || COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(rules) = compiled().0.get(text) {
        return rules.clone();
    }
    let mut builder = GitignoreBuilder::new(".");
    // Git passes over a line that is no valid pattern.
    text.lines().for_each(|line| drop(builder.add_line(None, line)));
    let (rules, mut kept) = (Arc::new(builder.build().unwrap_or_else(|_| Gitignore::empty())), compiled());
    if kept.1 > MOST_COMPILED_BYTES {
        *kept = Compiled::default();
    }
    kept.0.insert(text.to_owned(), rules.clone());
    kept.1 += text.len();
    rules
}

impl Root {
    /// The other hard links to `path` in the project, outside ignored folders.
    pub fn twins(&self, path: &str) -> Vec<String> {
        self.twins_of(&[path.to_owned()]).remove(path).unwrap_or_default()
    }

    pub(crate) fn twins_of(&self, paths: &[String]) -> HashMap<String, Vec<String>> {
        let shared = |stat: Stat| stat.identity.filter(|_| stat.links > 1 && stat.kind == Some(Kind::File));
        let linked: Vec<_> = paths.iter().filter_map(|path| Some((path, shared(self.stat(path).ok()??)?))).collect();
        let mut names: HashMap<_, Vec<String>> = HashMap::new();
        for found in if linked.is_empty() { Vec::new() } else { Walker::new(self).with_stats().walk("") } {
            found
                .stat
                .and_then(shared)
                .into_iter()
                .for_each(|identity| names.entry(identity).or_default().push(found.path.clone()));
        }
        let others = |path: &String, identity| {
            names.get(&identity).into_iter().flatten().filter(|name| *name != path).cloned().collect()
        };
        linked.into_iter().map(|(path, identity)| (path.clone(), others(path, identity))).collect()
    }

    /// The first file beneath `folder`, ignored or not, that `wanted` holds for.
    pub fn find_any(&self, folder: &str, wanted: &dyn Fn(&str) -> bool) -> Option<String> {
        let mut pending = std::collections::VecDeque::from([folder.to_owned()]);
        while let Some(folder) = pending.pop_front() {
            for entry in std::fs::read_dir(self.absolute(&folder)).into_iter().flatten().flatten() {
                let path = path::join(&folder, &entry.file_name().to_string_lossy());
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    pending.push_back(path);
                } else if wanted(&path) {
                    return Some(path);
                }
            }
        }
        None
    }
}
