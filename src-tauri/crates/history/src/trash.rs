//! Deleted things, as plain files under their own names. The trash needs no database.
//!
//! An item is the folder `ID`, which holds the thing, and `ID.json`, which says where it was.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use codedrop_files::{ChangeSet, Content, Entry, FileDiff, Kind, Node, Root, Stat, path};

use crate::blobs::size_of;
use crate::syncs::sync_all;
use crate::{Cause, Error, History, Label, Locked, Result, TrashItem, now};

impl History<'_> {
    /// The items in the trash, newest first.
    pub fn trash(&self) -> Vec<TrashItem> {
        let mut items: Vec<_> = self.trash_ids().into_iter().filter_map(|id| self.trash_item(&id).ok()).collect();
        items.sort_by(|a, b| (b.deleted_at, &a.path).cmp(&(a.deleted_at, &b.path)));
        items
    }

    fn trash_ids(&self) -> Vec<String> {
        let entries = fs::read_dir(self.area("trash")).into_iter().flatten().flatten();
        entries.filter(|entry| entry.path().is_dir()).filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    fn trash_item(&self, id: &str) -> Result<TrashItem> {
        let gone = || Error::Gone("That item in the trash");
        if id.is_empty() || !id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            return Err(gone());
        }
        let folder = self.area("trash").join(id);
        let thing = fs::read_dir(&folder).ok().and_then(|mut entries| entries.next()?.ok()).ok_or_else(gone)?;
        let described =
            fs::read(folder.with_extension("json")).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let stat = thing.metadata().map(|meta| Stat::of(&meta)).map_err(Error::data(&folder))?;
        Ok(described.unwrap_or_else(|| TrashItem {
            id: id.into(),
            path: thing.file_name().to_string_lossy().into(),
            kind: stat.kind.unwrap_or(Kind::File),
            size: size_of(&folder),
            deleted_at: stat.times.1 / 1_000_000,
        }))
    }

    /// What restoring an item would make.
    pub fn preview_trash(&self, id: &str) -> Result<Vec<FileDiff>> {
        let item = self.trash_item(id)?;
        let set = self.unpacked(&item, &item.path, ChangeSet::default())?;
        let load = |hash: &str, _: &str| match set.contents.get(hash)? {
            Content::Stored(file) => fs::read(file).ok().map(Arc::from),
            _ => None,
        };
        Ok(codedrop_files::diffs(self.root, &set.entries, &load))
    }

    /// Adds to `set` the entries that put `item` at `to`.
    fn unpacked(&self, item: &TrashItem, to: &str, mut set: ChangeSet) -> Result<ChangeSet> {
        let folder = self.area("trash").join(&item.id);
        let inside = Root::open(&folder).map_err(Error::data(&folder))?;
        let top = path::name(&item.path);
        let mut pending = vec![top.to_owned()];
        while let Some(path) = pending.pop() {
            let node = inside.node(&path)?.ok_or(Error::Gone("That item in the trash"))?;
            match &node {
                Node::Folder { .. } => pending.extend(inside.names(&path)?.iter().map(|name| path::join(&path, name))),
                Node::File { hash, .. } => {
                    set.contents.insert(hash.clone(), Content::Stored(inside.absolute(&path)));
                }
                Node::Link { .. } => {}
            }
            set.entries.push(Entry {
                path: format!("{to}{}", &path[top.len()..]),
                after: Some(node),
                ..Entry::default()
            });
        }
        set.entries.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(set)
    }
}

impl Locked<'_> {
    /// Puts an item back where it was, or at `to`. It never overwrites.
    pub fn restore(&self, id: &str, to: Option<&str>) -> Result<()> {
        let item = self.trash_item(id)?;
        let to = match to {
            Some(typed) => self.root.resolve(typed)?.path,
            None => item.path.clone(),
        };
        if self.root.stat(&to)?.is_some() {
            return Err(Error::Exists(path::shown(&to).into()));
        }
        self.commit_as(Cause::Restore, &self.unpacked(&item, &to, self.folders_for(&to)?)?, &Label::default())?;
        self.discard_trash(|found| found == id);
        Ok(())
    }

    /// Deletes one item, or all, for good. Only the user does this.
    pub fn empty_trash(&self, id: Option<&str>) -> Result<()> {
        let ids = self.trash_ids().into_iter().filter(|found| id.is_none_or(|id| id == found));
        ids.map(|id| self.area("trash").join(id)).try_for_each(|folder| remove(&folder).map_err(Error::data(&folder)))
    }

    /// Removes items whose things are in the project again. One that stays is only a spare copy.
    pub(crate) fn discard_trash(&self, unwanted: impl Fn(&str) -> bool) {
        for id in self.trash_ids().iter().filter(|id| unwanted(id)) {
            let _ = remove(&self.area("trash").join(id));
        }
    }

    /// Copies things from the backups to the trash, and gives the items' ids. A folder comes before what is in it.
    pub(crate) fn put_in_trash(&self, things: &[(String, Node)], prefix: &str) -> Result<Vec<String>> {
        // Each item's things by their paths in it. One path can be filled and deleted twice, which makes two items.
        let mut items: Vec<(&str, BTreeMap<&str, &Node>)> = Vec::new();
        let mut folders: HashMap<&str, usize> = HashMap::new();
        for (path, node) in things {
            let inside = |top: &str| path::beneath(path, path::parent(top)).unwrap_or(path);
            let has_room = |at: &usize| !items[*at].1.contains_key(inside(items[*at].0));
            let at = folders.get(path::parent(path)).copied().filter(has_room).unwrap_or(items.len());
            if at == items.len() {
                items.push((path, BTreeMap::new()));
            }
            let (top, nodes) = &mut items[at];
            nodes.insert(inside(top), node);
            if node.kind() == Kind::Folder {
                folders.insert(path, at);
            }
        }
        let mut ids = Vec::new();
        let mut written = Vec::new();
        for (top, nodes) in items {
            let item = TrashItem {
                id: format!("{prefix}-{}", ids.len()),
                path: top.into(),
                kind: nodes[path::name(top)].kind(),
                size: nodes.values().filter_map(|node| node.size()).sum(),
                deleted_at: now(),
            };
            self.pack(&item, &nodes, &mut written).map_err(Error::data(&self.area("trash")))?;
            ids.push(item.id);
        }
        written.extend((!ids.is_empty()).then(|| self.area("trash")));
        sync_all(written).map_err(Error::data(&self.area("trash")))?;
        Ok(ids)
    }

    fn pack(&self, item: &TrashItem, nodes: &BTreeMap<&str, &Node>, written: &mut Vec<PathBuf>) -> io::Result<()> {
        let folder = self.area("trash").join(&item.id);
        fs::create_dir_all(&folder)?;
        for (path, node) in nodes {
            self.store.probe()?;
            let target = folder.join(path);
            // Whatever its mode was, its owner can read it and empty it here.
            match node {
                Node::Link { target: points_to } => link(points_to, &target)?,
                Node::Folder { mode } => {
                    fs::create_dir(&target)?;
                    File::open(&target).map_or(Ok(()), |folder| crate::commit::set_mode(&folder, mode | 0o700))?;
                }
                Node::File { hash, mode, .. } => {
                    let mut file = File::create_new(&target)?;
                    io::copy(&mut File::open(self.backups().path(hash))?, &mut file)?;
                    crate::commit::set_mode(&file, mode | 0o400)?;
                }
            }
            written.extend((node.kind() != Kind::Link).then_some(target));
        }
        fs::write(folder.with_extension("json"), serde_json::to_vec_pretty(item)?)?;
        written.extend([folder.with_extension("json"), folder]);
        Ok(())
    }
}

fn remove(folder: &Path) -> io::Result<()> {
    fs::remove_dir_all(folder)?;
    fs::remove_file(folder.with_extension("json"))
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

fn link(points_to: &str, path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(points_to, path);
    // Making a link takes a privilege on Windows; without it, the trash keeps the link's text.
    #[cfg(not(unix))]
    std::os::windows::fs::symlink_file(points_to, path).or_else(|_| fs::write(path, points_to))
}
