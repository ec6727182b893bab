//! The project as it would be, laid over the project as it is.
//!
//! Every write begins here, be it a step, an undo or a redo. Recorded parts are [played](Overlay::play) on a tree in
//! memory, which reads from the disk only the names that they touch. The tree holds things and not paths: a folder
//! that moves takes along whatever is in it, recorded or not, and hard links share one [`Body`]. The difference between
//! the tree and the disk then gives the [operations](Overlay::operations), once, however many changes were played.

mod look;
mod operations;
mod play;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io::ErrorKind;

use codedrop_files::{Entry, Kind, Node, Root, Spellings, folded, hash_reader, path};
pub(crate) use operations::{Operation, Schedule};

use crate::part::{known_hash, unread_file};
use crate::{Error, Result};

type SlotId = usize;
type BodyId = usize;

const ROOT: SlotId = 0;

pub(crate) struct Overlay<'a> {
    root: &'a Root,
    spellings: Spellings<'a>,
    /// One from the disk comes after the folder that it is in there.
    slots: Vec<Slot>,
    bodies: Vec<Body>,
    /// The slots that were read from the disk, by their paths there.
    loaded: HashMap<String, SlotId>,
    /// The paths that we could not look at, and that were taken to be free.
    assumed_free: HashSet<String>,
    /// The files with hard links, by their identities.
    linked: HashMap<(u64, u64), BodyId>,
    /// From what a change left to what is there instead.
    pub conflicts: BTreeMap<String, Entry>,
}

/// One name in one folder.
struct Slot {
    body: BodyId,
    /// `None` for a new one.
    origin: Option<Origin>,
    /// The folder that it is in and its name there. `None` once it is taken out.
    place: Option<(SlotId, String)>,
    /// The slots in it, by their folded names. A folder from the disk holds more than has been read.
    children: BTreeMap<String, Vec<SlotId>>,
}

/// Where a slot is on the disk.
struct Origin {
    path: String,
    folder: SlotId,
    /// A hard link to it, to which a rollback joins it again.
    twin: Option<String>,
}

/// What a name leads to.
struct Body {
    /// A file's hash is empty until it is [read](Overlay::read).
    node: Node,
    /// How many names it has had, in the project or outside it.
    links: u64,
    on_disk: Option<OnDisk>,
}

struct OnDisk {
    path: String,
    node: Node,
    links: u64,
}

impl<'a> Overlay<'a> {
    pub fn new(root: &'a Root) -> Self {
        let origin = Origin { path: String::new(), folder: ROOT, twin: None };
        Self {
            root,
            spellings: Spellings::new(root),
            slots: vec![Slot { body: 0, origin: Some(origin), place: None, children: BTreeMap::new() }],
            bodies: vec![Body { node: Node::Folder { mode: 0o700 }, links: 1, on_disk: None }],
            loaded: HashMap::new(),
            assumed_free: HashSet::new(),
            linked: HashMap::new(),
            conflicts: BTreeMap::new(),
        }
    }

    fn node(&self, slot: SlotId) -> &Node {
        &self.bodies[self.slots[slot].body].node
    }

    /// What the disk has for a slot that comes from it, and where.
    fn original(&self, slot: SlotId) -> Option<(&str, &Node)> {
        let Slot { body, origin, .. } = &self.slots[slot];
        Some((&origin.as_ref()?.path, &self.bodies[*body].on_disk.as_ref()?.node))
    }

    fn is_folder(&self, slot: SlotId) -> bool {
        self.node(slot).kind() == Kind::Folder
    }

    fn new_slot(&mut self, body: BodyId, origin: Option<Origin>) -> SlotId {
        self.slots.push(Slot { body, origin, place: None, children: BTreeMap::new() });
        self.slots.len() - 1
    }

    fn new_thing(&mut self, node: Node) -> SlotId {
        self.bodies.push(Body { node, links: 1, on_disk: None });
        self.new_slot(self.bodies.len() - 1, None)
    }

    fn attach(&mut self, slot: SlotId, folder: SlotId, name: &str) {
        self.slots[folder].children.entry(folded(name)).or_default().push(slot);
        self.slots[slot].place = Some((folder, name.to_owned()));
    }

    /// Takes a slot out of its folder, and gives the place that it had.
    fn detach(&mut self, slot: SlotId) -> Option<(SlotId, String)> {
        let (folder, name) = self.slots[slot].place.take()?;
        self.slots[folder].children.get_mut(&folded(&name))?.retain(|child| *child != slot);
        Some((folder, name))
    }

    fn name(&self, slot: SlotId) -> &str {
        self.slots[slot].place.as_ref().map_or("", |(_, name)| name)
    }

    /// The slot at `path`, and whether it is spelt exactly so. No link is followed.
    ///
    /// In a folder whose mode shuts us out, `expected` is taken on trust. The operations check it once they are in.
    fn find(&mut self, path: &str, expected: Option<&Node>) -> Result<Option<(SlotId, bool)>> {
        let folder_on_the_way = Node::Folder { mode: 0o700 };
        let mut here = ROOT;
        let mut is_exact = true;
        let mut names = path.split('/').peekable();
        while let Some(name) = names.next() {
            let expected = if names.peek().is_some() { Some(&folder_on_the_way) } else { expected };
            let Some(child) = self.child(here, name, expected)? else { return Ok(None) };
            is_exact &= self.name(child) == name;
            here = child;
        }
        Ok(Some((here, is_exact)))
    }

    /// What the volume would have under `name` in `folder`.
    fn child(&mut self, folder: SlotId, name: &str, expected: Option<&Node>) -> Result<Option<SlotId>> {
        if !self.is_folder(folder) {
            return Ok(None);
        }
        let known = self.slots[folder].children.get(&folded(name)).cloned().unwrap_or_default();
        if let Some(exact) = known.iter().find(|slot| self.name(**slot) == name) {
            return Ok(Some(*exact));
        }
        let on_disk = self.slots[folder].origin.as_ref().map(|origin| origin.path.clone());
        if let Some(on_disk) = &on_disk
            && let Some(slot) = self.load(folder, on_disk, name, expected)?
        {
            return Ok(Some(slot));
        }
        Ok(known.first().copied().filter(|_| self.spellings.ignores_case(on_disk.as_deref().unwrap_or_default())))
    }

    /// Reads a name from the disk, unless it has been read before.
    fn load(&mut self, folder: SlotId, on_disk: &str, name: &str, expected: Option<&Node>) -> Result<Option<SlotId>> {
        let (name, stat) = match self.spellings.find(on_disk, name) {
            Ok(None) => return Ok(None),
            Ok(Some((spelt, stat))) => (spelt, Some(stat)),
            Err(error) if is_denied(&error) => (name.to_owned(), None),
            Err(error) => return Err(error.into()),
        };
        let path = path::join(on_disk, &name);
        if self.loaded.contains_key(&path) || self.assumed_free.contains(&path) {
            return Ok(None);
        }
        let node = match (stat, expected) {
            (None, None) => {
                self.assumed_free.insert(path);
                return Ok(None);
            }
            (None, Some(expected)) => expected.clone(),
            (Some(stat), _) => match stat.kind {
                Some(Kind::File) => unread_file(&stat),
                Some(Kind::Folder) => Node::Folder { mode: stat.mode },
                Some(Kind::Link) => Node::Link { target: self.root.link_target(&path)? },
                None => return Err(Error::InTheWay(path)),
            },
        };
        let shared = stat.and_then(|stat| Some((stat.shared_identity()?, stat.links)));
        let mut body = self.bodies.len();
        if let Some((identity, _)) = shared {
            body = *self.linked.entry(identity).or_insert(body);
        }
        if body == self.bodies.len() {
            let links = shared.map_or(1, |(_, links)| links);
            self.bodies.push(Body {
                node: node.clone(),
                links,
                on_disk: Some(OnDisk { path: path.clone(), node, links }),
            });
        }
        let slot = self.new_slot(body, Some(Origin { path: path.clone(), folder, twin: None }));
        self.attach(slot, folder, &name);
        self.loaded.insert(path, slot);
        Ok(Some(slot))
    }

    /// Learns the hash of a file from the disk. One whose mode shuts us out is taken to be as `expected`.
    fn read(&mut self, slot: SlotId, expected: Option<&Node>) -> Result<()> {
        let body = &mut self.bodies[self.slots[slot].body];
        let Some(on_disk) = body.on_disk.as_mut().filter(|on_disk| on_disk.node.hash() == Some("")) else {
            return Ok(());
        };
        let unreadable = |source| codedrop_files::Error::Io { path: on_disk.path.clone(), source };
        let hashed = self.root.open_file(&on_disk.path).and_then(|file| hash_reader(file).map_err(unreadable));
        let (hash, size) = match (hashed, expected) {
            (Err(error), Some(Node::File { hash, size, .. })) if is_denied(&error) => (hash.clone(), *size),
            (hashed, _) => hashed?,
        };
        for node in [&mut on_disk.node, &mut body.node] {
            *node = Node::File { hash: hash.clone(), size, mode: node.mode().unwrap_or_default() };
        }
        Ok(())
    }

    /// Whether anything is in `folder`. What is there and has no name that we can spell counts too.
    fn is_occupied(&self, folder: SlotId) -> bool {
        let Slot { children, origin, .. } = &self.slots[folder];
        let has_unread = |origin: &Origin| {
            let is_read = |name: &str| self.loaded.contains_key(&path::join(&origin.path, name));
            let mut entries = std::fs::read_dir(self.root.absolute(&origin.path)).into_iter().flatten().flatten();
            entries.any(|entry| !entry.file_name().to_str().is_some_and(is_read))
        };
        children.values().any(|slots| !slots.is_empty()) || origin.as_ref().is_some_and(has_unread)
    }

    /// Each slot that is in the tree with its path, a folder before what is in it.
    fn placed(&self) -> Vec<(SlotId, String)> {
        let mut placed = vec![(ROOT, String::new())];
        let mut next = 0;
        while let Some((folder, path)) = placed.get(next).cloned() {
            let children = self.slots[folder].children.values().flatten();
            placed.extend(children.map(|child| (*child, path::join(&path, self.name(*child)))));
            next += 1;
        }
        placed.split_off(1)
    }

    /// Whether a slot is in another folder, or under another name, than on the disk. A new one always is.
    fn is_displaced(&self, slot: SlotId) -> bool {
        match (&self.slots[slot].origin, &self.slots[slot].place) {
            (Some(origin), Some((folder, name))) => origin.folder != *folder || path::name(&origin.path) != name,
            _ => slot != ROOT,
        }
    }

    /// What happens to each path, from the disk to the tree, in order.
    pub fn entries(&self) -> Vec<Entry> {
        let mut entries: BTreeMap<String, Entry> = BTreeMap::new();
        let mut displaced = BTreeSet::new();
        for (path, node) in (0..self.slots.len()).filter_map(|slot| self.original(slot)) {
            entries.insert(path.into(), Entry { path: path.into(), before: Some(node.clone()), ..Entry::default() });
        }
        for (slot, path) in self.placed() {
            let from = self.original(slot).map(|(from, _)| from.to_owned()).filter(|from| *from != path);
            if from.is_some() || self.is_displaced(slot) {
                displaced.insert(path.clone());
            }
            let entry = entries.entry(path.clone()).or_insert(Entry { path, ..Entry::default() });
            entry.after = Some(self.node(slot).clone());
            entry.from = from;
        }
        entries.into_values().filter(|entry| entry.before != entry.after || displaced.contains(&entry.path)).collect()
    }

    /// The hash and the path on the disk of each file that has been read.
    pub fn read_files(&self) -> impl Iterator<Item = (&str, &str)> {
        let on_disk = self.bodies.iter().filter_map(|body| body.on_disk.as_ref());
        on_disk.filter_map(|file| Some((known_hash(Some(&file.node))?, file.path.as_str())))
    }

    /// The files that are changed for all of their hard links, by their paths.
    pub fn written_in_place(&self) -> impl Iterator<Item = (String, &Node)> {
        let is_shared =
            |body: &Body| body.on_disk.as_ref().is_some_and(|file| file.links > 1 && file.node != body.node);
        let placed = self.placed().into_iter();
        placed
            .filter(move |(slot, _)| is_shared(&self.bodies[self.slots[*slot].body]))
            .map(|(slot, path)| (path, self.node(slot)))
    }

    /// What each file with hard links is to become, by its identity. Every name by which it was reached may be gone.
    pub fn linked_files(&self) -> HashMap<(u64, u64), &Node> {
        self.linked.iter().map(|(identity, body)| (*identity, &self.bodies[*body].node)).collect()
    }
}

fn is_denied(error: &codedrop_files::Error) -> bool {
    matches!(error, codedrop_files::Error::Io { source, .. } if source.kind() == ErrorKind::PermissionDenied)
}
