//! Changes planned on top of one another, in memory.

mod contents;
mod structure;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

pub use contents::Rewrite;

use crate::resolve::{Step, Tree, resolve};
use crate::{ChangeSet, Content, Entry, Error, Kind, MOST_EDITED_BYTES, Node, Result, Root, path};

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

pub struct Draft<'a> {
    root: &'a Root,
    entries: BTreeMap<String, Entry>,
    /// Holds the new contents and the bonds until the entries are known.
    set: ChangeSet,
    touches: Vec<Touch>,
    /// For a file with hard links, the name through which this draft writes it.
    written_as: HashMap<(u64, u64), String>,
}

impl<'a> Draft<'a> {
    pub fn new(root: &'a Root) -> Self {
        Self {
            root,
            entries: BTreeMap::new(),
            set: ChangeSet::default(),
            touches: Vec::new(),
            written_as: HashMap::new(),
        }
    }

    /// The uses of paths since this was last called.
    pub fn take_touches(&mut self) -> Vec<Touch> {
        std::mem::take(&mut self.touches)
    }

    pub fn finish(mut self) -> ChangeSet {
        let vacated = |entries: &BTreeMap<String, Entry>, path: &str| {
            entries.get(path).is_some_and(|entry| entry.after.is_none())
        };
        let paths: Vec<_> = self.entries.keys().cloned().collect();
        let mut moved = std::collections::HashSet::new();
        for path in &paths {
            let from = self.entries[path].from.clone().filter(|from| vacated(&self.entries, from));
            if let Some(entry) = self.entries.get_mut(path) {
                entry.from =
                    from.filter(|from| entry.before.is_none() && entry.after.is_some() && moved.insert(from.clone()));
            }
        }
        let changed = self.entries.into_values().filter(|entry| entry.before != entry.after);
        self.set.entries =
            changed.map(|entry| Entry { trashed: entry.trashed && entry.before.is_some(), ..entry }).collect();
        self.set
    }

    /// A file's bytes as the draft would leave them.
    pub fn bytes(&self, path: &str) -> Result<Arc<[u8]>> {
        let on_disk = |path: &str| Ok(self.root.bytes(path, MOST_EDITED_BYTES)?.into());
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

    /// Beneath a folder that the draft made, the disk has nothing to say.
    fn shows_disk(&self, path: &str) -> bool {
        let was_folder = |entry: &Entry| matches!(entry.before, Some(Node::Folder { .. }));
        path::ancestors(path).all(|folder| self.entries.get(folder).is_none_or(was_folder))
    }

    /// The entry for `path`, which starts as what is on the disk.
    fn entry(&mut self, path: &str) -> Result<&mut Entry> {
        let before =
            if self.entries.contains_key(path) || !self.shows_disk(path) { None } else { self.root.node(path)? };
        if let Some(hash) = before.as_ref().and_then(Node::hash) {
            self.set.contents.entry(hash.into()).or_insert_with(|| Content::Project(path.into()));
        }
        Ok(self.entries.entry(path.into()).or_insert_with(|| Entry {
            path: path.into(),
            after: before.clone(),
            before,
            ..Entry::default()
        }))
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
        let entry = self.entry(path)?;
        let earlier = entry.before.clone().filter(|node| node.kind() == Kind::Folder);
        entry.after = Some(earlier.unwrap_or(Node::Folder { mode: Node::usual_mode(Kind::Folder) }));
        Ok(())
    }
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

    fn names(&self, folder: &str) -> Result<Vec<String>> {
        let inside = path::join(folder, "");
        let on_disk = self.shows_disk(&inside) && matches!(self.root.step(folder)?, Some(Step::Folder));
        let mut names = if on_disk { self.root.names(folder)? } else { Vec::new() };
        names.retain(|name| !self.entries.contains_key(&path::join(folder, name)));
        let planned = self.entries.range(inside.clone()..).take_while(|(path, _)| path.starts_with(&inside));
        let children = planned.filter(|(path, entry)| path::parent(path) == folder && entry.after.is_some());
        names.extend(children.map(|(path, _)| path::name(path).to_owned()));
        names.sort_unstable();
        Ok(names)
    }
}
