//! Walks folders by the project's ignore rules, in a stable order, without following links.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use parking_lot::Mutex;
use rayon::prelude::*;

use crate::stat::{kind_of, nanos};
use crate::{Kind, Root, Stat, has_repository, is_placeholder, path};

const SKIPPED: [&str; 5] = [".git", ".svn", ".hg", ".codedrop-backup", ".codedrop-trash"];
/// Ignored where no ignore file says otherwise. So is a folder with a `pyvenv.cfg`.
const USUALLY_IGNORED: [&str; 5] = ["node_modules", "target", ".venv", "venv", "__pycache__"];
const MAX_IGNORE_BYTES: u64 = 1 << 20;
/// The most text of ignore files whose compiled rules are kept for the next walk.
const MAX_COMPILED_BYTES: usize = 256 * 1024;

/// The text of each ignore file that a walk met, by its folder. A folder above the root is `..`, `../..` and so on.
pub type IgnoreFiles = BTreeMap<String, String>;

/// A file, a folder or a link that a walk met.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found {
    pub path: String,
    pub kind: Kind,
    pub ignored: bool,
    /// Only from a walk [`Walker::with_stats`].
    pub stat: Option<Stat>,
}

/// A file, a folder or a link that a [survey](Walker::survey) met.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Surveyed {
    pub path: String,
    pub stat: Stat,
    /// When it was made, in nanoseconds since 1970, if the volume keeps that. A move does not change it.
    pub born: Option<i64>,
    /// Whether it is an ignored folder, or belongs to version control.
    pub ignored: bool,
    /// Whether it is a folder whose contents are in the survey too.
    pub entered: bool,
    /// Whether it is a folder that was to be entered, and could not be read.
    pub unreadable: bool,
}

impl Surveyed {
    /// What is at `path`, which is neither judged by the ignore rules nor entered.
    pub fn at(root: &Root, path: &str) -> std::io::Result<Self> {
        Ok(Self::of(root, path.to_owned(), &std::fs::symlink_metadata(root.absolute(path))?))
    }

    fn of(root: &Root, path: String, meta: &std::fs::Metadata) -> Self {
        let stat = Stat::of(meta).completed(|| root.absolute(&path));
        Self {
            path,
            stat,
            born: nanos(meta.created()).filter(|_| root.keeps_births()),
            ignored: false,
            entered: false,
            unreadable: false,
        }
    }
}

/// The ignore rules that hold in one folder, innermost last.
#[derive(Clone, Default)]
pub(crate) struct Scope(Vec<Arc<(String, Arc<Gitignore>)>>);

/// Whether an earlier walk ignored a folder, if it met it.
type WasIgnored<'a> = &'a (dyn Fn(&str) -> Option<bool> + Sync);

/// One walk through a project. It remembers the ignore files that it met.
pub struct Walker<'a> {
    root: &'a Root,
    frozen: Option<(&'a IgnoreFiles, WasIgnored<'a>)>,
    met: Mutex<IgnoreFiles>,
    stats: bool,
}

impl<'a> Walker<'a> {
    /// A walk by the ignore files as they are on the disk.
    pub fn new(root: &'a Root) -> Self {
        Self { root, frozen: None, met: Mutex::default(), stats: false }
    }

    /// Fills in [`Found::stat`].
    pub fn with_stats(self) -> Self {
        Self { stats: true, ..self }
    }

    /// Goes by the ignore files of an earlier walk.
    pub fn frozen(self, files: &'a IgnoreFiles, was_ignored: WasIgnored<'a>) -> Self {
        Self { frozen: Some((files, was_ignored)), ..self }
    }

    /// The ignore files that the walk went by.
    pub fn ignore_files(self) -> IgnoreFiles {
        self.met.into_inner()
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

    /// The whole project in no order, version control's folders included. `enters` chooses the folders to look into.
    pub fn survey(&self, enters: &(dyn Fn(&Surveyed) -> bool + Sync)) -> std::io::Result<Vec<Surveyed>> {
        Ok(self.survey_folder("", &self.repository_scope(), enters)?.into_iter().flatten().collect())
    }

    /// One list for each folder, so that nothing is copied on the way up.
    fn survey_folder(
        &self,
        folder: &str,
        outer: &Scope,
        enters: &(dyn Fn(&Surveyed) -> bool + Sync),
    ) -> std::io::Result<Vec<Vec<Surveyed>>> {
        let mut children = Vec::new();
        for entry in std::fs::read_dir(self.root.absolute(folder))? {
            let entry = entry?;
            let Some(path) = self.path_of(folder, &entry) else { continue };
            match entry.metadata() {
                Ok(meta) if is_placeholder(&meta) => {}
                Ok(meta) if kind_of(meta.file_type()).is_some() => children.push(Surveyed::of(self.root, path, &meta)),
                Err(error) if error.kind() != std::io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        let has_rules = children.iter().any(|child| path::name(&child.path) == ".gitignore");
        let scope = self.entered(outer.clone(), folder, has_rules);
        let mut folders = Vec::new();
        for child in &mut children {
            child.ignored = SKIPPED.contains(&path::name(&child.path));
            if child.stat.kind == Some(Kind::Folder) {
                folders.push(child);
            }
        }
        let look_into = |child: &mut Surveyed| {
            child.ignored = child.ignored || self.is_ignored(&scope, &child.path, true);
            if !enters(child) {
                return Vec::new();
            }
            let inside = self.survey_folder(&child.path, &scope, enters);
            child.entered = inside.is_ok();
            child.unreadable = inside.is_err();
            inside.unwrap_or_default()
        };
        let mut lists: Vec<_> = folders.into_par_iter().flat_map_iter(look_into).collect();
        lists.push(children);
        Ok(lists)
    }

    /// `None` for a name that is not Unicode, and for CodeDrop's own data.
    fn path_of(&self, folder: &str, entry: &std::fs::DirEntry) -> Option<String> {
        Some(path::join(folder, entry.file_name().to_str()?)).filter(|path| Some(path) != self.root.excluded.as_ref())
    }

    fn is_ignored(&self, scope: &Scope, path: &str, is_folder: bool) -> bool {
        let known = self.frozen.filter(|_| is_folder).and_then(|(_, was_ignored)| was_ignored(path));
        let usual =
            || USUALLY_IGNORED.contains(&path::name(path)) || self.root.absolute(path).join("pyvenv.cfg").exists();
        known.or_else(|| scope.verdict(path, is_folder)).unwrap_or_else(|| is_folder && scope.0.is_empty() && usual())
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
        let depth = root.ancestors().position(has_repository).unwrap_or(0);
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
        self.met.lock().insert(key.to_owned(), text.clone());
        Some(text)
    }

    fn entered(&self, mut scope: Scope, folder: &str, may_have_rules: bool) -> Scope {
        let read = |name: &str| {
            self.root.bytes(&path::join(folder, name), MAX_IGNORE_BYTES).ok().map(|bytes| crate::decode(&bytes, None))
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
            let path = self.path_of(folder, &entry).filter(|path| !SKIPPED.contains(&path::name(path)))?;
            if path::name(&path).starts_with('.') && entry.metadata().is_ok_and(|meta| is_placeholder(&meta)) {
                return None;
            }
            let stat = if self.stats { Some(Stat::of(&entry.metadata().ok()?)) } else { None };
            Some(Found { path, kind: kind_of(entry.file_type().ok()?)?, ignored: false, stat })
        };
        let mut children: Vec<Found> = entries.filter_map(found).collect();
        children.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let scope =
            self.entered(outer.clone(), folder, children.iter().any(|found| path::name(&found.path) == ".gitignore"));
        for found in &mut children {
            found.ignored = self.is_ignored(&scope, &found.path, found.kind == Kind::Folder);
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
    std::fs::metadata(file).ok().filter(|meta| meta.is_file() && meta.len() <= MAX_IGNORE_BYTES)?;
    Some(crate::decode(&std::fs::read(file).ok()?, None))
}

fn compile(text: &str) -> Arc<Gitignore> {
    /// With the length of all the texts.
    type Compiled = (HashMap<String, Arc<Gitignore>>, usize);
    static COMPILED: LazyLock<Mutex<Compiled>> = LazyLock::new(Mutex::default);
    if let Some(rules) = COMPILED.lock().0.get(text) {
        return rules.clone();
    }
    let mut builder = GitignoreBuilder::new(".");
    // Git passes over a line that is no valid pattern.
    for line in text.lines() {
        let _ = builder.add_line(None, line);
    }
    let rules = Arc::new(builder.build().unwrap_or_else(|_| Gitignore::empty()));
    let mut kept = COMPILED.lock();
    if kept.1 > MAX_COMPILED_BYTES {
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

    /// The other hard links to each of `paths` that has any, in order.
    pub(crate) fn twins_of(&self, paths: &[String]) -> HashMap<String, Vec<String>> {
        let linked: Vec<_> =
            paths.iter().filter_map(|path| Some((path, self.stat(path).ok()??.shared_identity()?))).collect();
        if linked.is_empty() {
            return HashMap::new();
        }
        let mut names: HashMap<_, BTreeSet<String>> = HashMap::new();
        for found in Walker::new(self).survey(&|folder| !folder.ignored).unwrap_or_default() {
            if let Some(identity) = found.stat.shared_identity() {
                names.entry(identity).or_default().insert(found.path);
            }
        }
        let others = |path: &String, identity| {
            names.get(&identity).into_iter().flatten().filter(|name| *name != path).cloned().collect()
        };
        linked.into_iter().map(|(path, identity)| (path.clone(), others(path, identity))).collect()
    }

    /// Whether `folder` has a `.gitignore` that ignores all in it, itself included, as the caches of tools do.
    pub fn ignores_itself(&self, folder: &str) -> bool {
        self.bytes(&path::join(folder, ".gitignore"), MAX_IGNORE_BYTES).is_ok_and(|bytes| {
            let rules = compile(&crate::decode(&bytes, None));
            rules.num_whitelists() == 0 && [".gitignore", "-"].iter().all(|name| rules.matched(name, false).is_ignore())
        })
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
