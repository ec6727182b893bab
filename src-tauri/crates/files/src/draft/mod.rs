//! Changes planned on top of one another, in memory.

mod contents;
mod structure;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

pub use contents::Rewrite;

use crate::resolve::{Step, Tree, look_up_on_disk, resolve};
use crate::spelling::are_equivalent;
use crate::{ChangeSet, Content, Entry, Error, Kind, MAX_EDITED_BYTES, Node, Result, Root, Spellings, folded, path};

/// How a plan uses a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// Its contents could reach the model, or another path.
    Read,
    Write,
    /// Its contents are replaced without being matched.
    Overwrite,
    /// It is removed or moved, or something is moved there.
    Displace,
}

/// One use of a path, for the policy to judge. It is noted before anything can go wrong.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Touch {
    pub path: String,
    pub aliases: Vec<String>,
    pub usage: Use,
}

/// The project as a series of file tools would leave it. Nothing is written.
///
/// Each call sees what the earlier ones did. The draft follows things and not only paths: a file that is moved stays
/// the same file, and one that is made under a name just vacated is a new one. [`Draft::finish`] gives the net change.
pub struct Draft<'a> {
    root: &'a Root,
    spellings: Spellings<'a>,
    entries: BTreeMap<String, Entry>,
    /// The paths of `entries`, by their folder and their folded name.
    folded_paths: HashMap<String, Vec<String>>,
    /// The paths from which the thing that is on the disk has been moved or deleted.
    displaced: HashSet<String>,
    /// Holds the new contents and the bonds until the entries are known.
    set: ChangeSet,
    touches: Vec<Touch>,
    /// For a file with hard links, the name through which this draft writes it.
    written_as: HashMap<(u64, u64), String>,
}

impl<'a> Draft<'a> {
    /// A draft that changes nothing yet.
    pub fn new(root: &'a Root) -> Self {
        Self {
            root,
            spellings: Spellings::new(root),
            entries: BTreeMap::new(),
            folded_paths: HashMap::new(),
            displaced: HashSet::new(),
            set: ChangeSet::default(),
            touches: Vec::new(),
            written_as: HashMap::new(),
        }
    }

    /// The uses of paths since this was last called.
    pub fn take_touches(&mut self) -> Vec<Touch> {
        std::mem::take(&mut self.touches)
    }

    /// The net change of all the calls.
    pub fn finish(mut self) -> ChangeSet {
        // What ends under its old path in a new folder has moved too.
        let is_changed = |entry: &Entry| {
            entry.before != entry.after
                || self.displaced.contains(&entry.path)
                || entry.after.is_some() && path::ancestors(&entry.path).any(|folder| self.displaced.contains(folder))
        };
        self.set.entries = self.entries.into_values().filter(is_changed).collect();
        self.set
    }

    /// A file's bytes as the draft would leave them.
    pub fn bytes(&self, path: &str) -> Result<Arc<[u8]>> {
        let on_disk = |path: &str| Ok(self.root.bytes(path, MAX_EDITED_BYTES)?.into());
        match self.entries.get(path).map(|entry| &entry.after) {
            Some(Some(Node::File { hash, .. })) => match self.set.contents.get(hash) {
                Some(Content::Bytes(bytes)) => Ok(bytes.clone()),
                Some(Content::Project(source)) => on_disk(source),
                _ => on_disk(path),
            },
            Some(Some(_)) => Err(Error::Refused(format!("`{path}` is a folder. Name a file."))),
            None if self.shows_disk(path) => on_disk(path),
            _ => Err(Error::NotFound(path.into())),
        }
    }

    /// Whether the disk knows what is at a `path` that has no entry.
    ///
    /// It does not beneath a folder that the draft made, nor if it has that name only as another spelling of one that
    /// the draft has taken away.
    fn shows_disk(&self, path: &str) -> bool {
        let may_be_alias = self.root.ignores_case() || self.has_displaced_spelling(path);
        self.shows_disk_in(path::parent(path)) && (!may_be_alias || self.is_spelt_so_on_disk(path))
    }

    fn shows_disk_in(&self, folder: &str) -> bool {
        let is_on_disk = |folder: &str| match self.entries.get(folder) {
            Some(entry) => matches!(entry.before, Some(Node::Folder { .. })),
            None => !self.has_displaced_spelling(folder) || self.is_spelt_so_on_disk(folder),
        };
        std::iter::once(folder).chain(path::ancestors(folder).rev()).all(is_on_disk)
    }

    fn has_displaced_spelling(&self, path: &str) -> bool {
        !self.displaced.is_empty() && self.known_spellings(path).iter().any(|known| self.displaced.contains(known))
    }

    fn is_spelt_so_on_disk(&self, path: &str) -> bool {
        let name = path::name(path);
        matches!(self.spellings.find(path::parent(path), name), Ok(Some((spelt, _))) if spelt == name)
    }

    /// The entries whose names differ from that of `path` at most in letter case and Unicode form.
    fn known_spellings(&self, path: &str) -> &[String] {
        self.folded_paths.get(&with_folded_name(path)).map_or(&[], Vec::as_slice)
    }

    /// The entry for `path`, which starts as what is on the disk.
    fn entry(&mut self, path: &str) -> Result<&mut Entry> {
        let mut before = None;
        if !self.entries.contains_key(path) {
            if self.shows_disk(path) {
                before = self.root.node(path)?;
            }
            if let Some(hash) = before.as_ref().and_then(Node::hash) {
                self.set.contents.entry(hash.into()).or_insert_with(|| Content::Project(path.into()));
            }
            self.folded_paths.entry(with_folded_name(path)).or_default().push(path.into());
        }
        Ok(self.entries.entry(path.into()).or_insert_with(|| Entry {
            path: path.into(),
            after: before.clone(),
            before,
            ..Entry::default()
        }))
    }

    /// Where on the disk the thing is that the draft has at `path`. `None` for a new thing.
    fn origin(&self, path: &str) -> Option<String> {
        match self.entries.get(path) {
            Some(Entry { from: Some(from), .. }) => Some(from.clone()),
            Some(entry) => (entry.before.is_some() && !self.displaced.contains(path)).then(|| path.to_owned()),
            None => self.shows_disk(path).then(|| path.to_owned()),
        }
    }

    /// The identity of the file at `path`, if it has hard links.
    fn shared_identity(&self, path: &str) -> Result<Option<(u64, u64)>> {
        let Some(origin) = self.origin(path) else { return Ok(None) };
        Ok(self.root.stat(&origin)?.and_then(|stat| stat.shared_identity()))
    }

    /// Hard links are one file, so all of a draft's writes to it go through one name, and all its names are judged.
    fn written_name(&mut self, path: &str) -> Result<String> {
        let Some((identity, origin)) = self.shared_identity(path)?.zip(self.origin(path)) else {
            return Ok(path.into());
        };
        let name = self.written_as.entry(identity).or_insert_with(|| path.into()).clone();
        let twins = self.root.twins(&origin);
        for touch in self.touches.iter_mut().filter(|touch| touch.path == path) {
            touch.aliases.extend(twins.clone());
        }
        if name != path {
            self.note(&name, &[], &[Use::Write]);
        }
        Ok(name)
    }

    /// Resolves `typed` and notes its uses.
    fn touch(&mut self, typed: &str, follow: bool, uses: &[Use]) -> Result<String> {
        let resolved = resolve(self, typed, follow)?;
        if resolved.path.is_empty() {
            return Err(Error::Refused("That is the project's own folder. Name something inside it.".into()));
        }
        self.note(&resolved.path, &resolved.aliases, uses);
        Ok(resolved.path)
    }

    fn note(&mut self, path: &str, aliases: &[String], uses: &[Use]) {
        self.touches.extend(uses.iter().map(|&usage| Touch { path: path.into(), aliases: aliases.to_vec(), usage }));
    }

    /// Makes the missing folders above `path`.
    fn make_parents(&mut self, path: &str) -> Result<()> {
        for folder in path::ancestors(path) {
            if self.step(folder)?.is_none() {
                self.make_folder(folder)?;
            }
        }
        Ok(())
    }

    fn make_folder(&mut self, path: &str) -> Result<()> {
        self.entry(path)?.after = Some(Node::Folder { mode: Node::usual_mode(Kind::Folder) });
        Ok(())
    }

    /// The names that the draft has in `folder`, in order.
    fn names(&self, folder: &str) -> Result<Vec<String>> {
        let on_disk = self.shows_disk_in(folder) && matches!(self.root.step(folder)?, Some(Step::Folder));
        let mut names = if on_disk { self.root.names(folder)? } else { Vec::new() };
        names.retain(|name| !self.entries.contains_key(&path::join(folder, name)));
        let inside = path::join(folder, "");
        let planned = self.entries.range(inside.clone()..).take_while(|(path, _)| path.starts_with(&inside));
        let children = planned.filter(|(path, entry)| path::parent(path) == folder && entry.after.is_some());
        names.extend(children.map(|(path, _)| path::name(path).to_owned()));
        names.sort_unstable();
        Ok(names)
    }
}

fn with_folded_name(path: &str) -> String {
    path::join(path::parent(path), &folded(path::name(path)))
}

impl Tree for Draft<'_> {
    fn root(&self) -> &Root {
        self.root
    }

    fn step(&self, path: &str) -> Result<Option<Step>> {
        match self.entries.get(path) {
            Some(entry) => Ok(entry.after.as_ref().map(|node| match node {
                Node::File { .. } => Step::Leaf,
                Node::Folder { .. } => Step::Folder,
                Node::Link { target } => Step::Link(target.clone()),
            })),
            None if self.shows_disk(path) => self.root.step(path),
            None => Ok(None),
        }
    }

    fn look_up(&self, folder: &str, name: &str) -> Result<Option<(String, Step)>> {
        let typed = path::join(folder, name);
        let planned = |path: &String| Ok(self.step(path)?.map(|step| (path.clone(), step)));
        if self.entries.get(&typed).is_some_and(|entry| entry.after.is_some()) {
            return planned(&typed);
        }
        if self.shows_disk_in(folder)
            && let Some((path, step)) = look_up_on_disk(self.root, &self.spellings, folder, name)?
            && !self.entries.contains_key(&path)
        {
            return Ok(Some((path, step)));
        }
        let is_same_name = |known: &&String| {
            self.entries[*known].after.is_some()
                && (are_equivalent(path::name(known), name) || self.spellings.ignores_case(folder))
        };
        self.known_spellings(&typed).iter().find(is_same_name).map_or(Ok(None), planned)
    }
}
