//! From the overlay to the single operations that the file system performs, in an order that works.
//!
//! They come in two rounds. The first goes by the paths that things have on the disk: it changes what stays, and clears
//! away what goes or moves. What moves is parked under a temporary name. The second goes by the paths that things are to
//! have, and only fills names that are free. So swaps, cycles and changes of letter case need no cases of their own.

use std::collections::{HashMap, HashSet};

use codedrop_files::{Node, path};
use serde::{Deserialize, Serialize};

use super::{BodyId, Overlay, ROOT, SlotId};

const PARKED: &str = ".parked";
/// What the owner of a folder needs, to change what is in it.
const OPEN_FOLDER: u32 = 0o700;

/// `path` goes from `old` to `new`. Where both are there, they are of one kind.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Operation {
    pub path: String,
    pub old: Option<Node>,
    pub new: Option<Node>,
    /// Set for a move: what is there goes to `path`, which is free. Only formats 1 and 2 say what it is.
    pub from: Option<String>,
    /// A file of which `new` is to be a hard link, if their contents agree.
    pub twin: Option<String>,
    /// The same for `old`, which a rollback makes.
    pub old_twin: Option<String>,
    /// Whether the file is written through, because replacing it would part it from its hard links.
    pub in_place: Option<bool>,
}

impl Operation {
    fn change(path: &str, old: Option<Node>, new: Option<Node>) -> Self {
        Self { path: path.into(), old, new, in_place: Some(false), ..Self::default() }
    }

    fn rename(from: &str, to: &str) -> Self {
        Self { from: Some(from.into()), ..Self::change(to, None, None) }
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.path.as_str()).chain(self.from.as_deref())
    }

    /// Whether it moves a thing to a temporary name.
    pub fn parks(&self) -> bool {
        self.from.is_some() && self.path.ends_with(PARKED) && path::name(&self.path).starts_with(".codedrop-")
    }

    /// The path that a person knows it by.
    pub fn shown_path(&self) -> &str {
        self.from.as_deref().filter(|_| self.parks()).unwrap_or(&self.path)
    }

    pub fn sets_only_mode(&self) -> bool {
        self.from.is_none() && Node::alike(self.old.as_ref(), self.new.as_ref())
    }

    /// The hash of the contents that it writes.
    pub fn written_hash(&self) -> Option<&str> {
        self.new.as_ref()?.hash().filter(|_| self.from.is_none() && !self.sets_only_mode())
    }

    pub fn inverse(&self) -> Self {
        let Self { path, old, new, from, twin, old_twin, in_place } = self.clone();
        match from {
            Some(from) => Self { path: from, from: Some(path), old, new, ..Self::default() },
            None => Self { path, old: new, new: old, from, twin: old_twin, old_twin: twin, in_place },
        }
    }
}

/// Operations in the order of performing.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Schedule {
    /// Part of the names of its temporary files and its trash items.
    pub token: String,
    pub operations: Vec<Operation>,
    /// For each operation, the folder that its new contents are staged in. No operation moves that folder.
    stages: Vec<String>,
    /// Where the second round begins, if it could be mistaken for the state before the first.
    #[serde(default)]
    pub second_round: Option<usize>,
}

impl Schedule {
    /// Where the new contents of an operation are staged.
    pub fn temporary(&self, index: usize) -> String {
        path::join(&self.stages[index], &format!(".codedrop-{}-{index}.tmp", self.token))
    }

    fn push(&mut self, operation: Operation, stage: &str) {
        self.operations.push(operation);
        self.stages.push(stage.into());
    }
}

/// Works out a [`Schedule`].
struct Scheduler<'a> {
    overlay: &'a Overlay<'a>,
    placed: Vec<(SlotId, String)>,
    /// For each slot, the nearest folder above it that stays where and as it is, with all above that.
    stages: HashMap<SlotId, &'a str>,
    /// The modes that things were given so that we can get at them.
    opened: HashMap<BodyId, u32>,
    parked: HashMap<SlotId, String>,
    schedule: Schedule,
}

impl Overlay<'_> {
    /// What makes the disk like the tree. With `opens`, a mode that stands in the way is lifted meanwhile.
    pub fn operations(&self, token: String, opens: bool) -> Schedule {
        let mut scheduler = Scheduler {
            overlay: self,
            placed: self.placed(),
            stages: HashMap::new(),
            opened: HashMap::new(),
            parked: HashMap::new(),
            schedule: Schedule { token, ..Schedule::default() },
        };
        if opens {
            scheduler.open_up();
        }
        scheduler.choose_stages();
        scheduler.rewrite();
        let rewritten = scheduler.schedule.operations.len();
        scheduler.clear();
        let cleared = scheduler.schedule.operations.len();
        scheduler.fill();
        scheduler.close();
        let mut schedule = scheduler.schedule;
        schedule.second_round = (rewritten < cleared && cleared < schedule.operations.len()).then_some(cleared);
        schedule
    }
}

impl<'a> Scheduler<'a> {
    /// The slots from the disk, each after its folder, with what is there.
    fn originals(&self) -> impl DoubleEndedIterator<Item = (SlotId, &'a str, &'a Node)> + use<'a> {
        let overlay = self.overlay;
        (0..overlay.slots.len()).filter_map(|slot| overlay.original(slot).map(|(path, node)| (slot, path, node)))
    }

    /// What the disk has for `slot`, once it is opened up.
    fn as_opened(&self, slot: SlotId, node: &Node) -> Node {
        match self.opened.get(&self.overlay.slots[slot].body) {
            Some(mode) => node.clone().with_mode(*mode),
            None => node.clone(),
        }
    }

    fn push(&mut self, slot: SlotId, operation: Operation) {
        self.schedule.push(operation, self.stages.get(&slot).copied().unwrap_or_default());
    }

    fn open_up(&mut self) {
        let overlay = self.overlay;
        let entered: HashSet<SlotId> =
            overlay.slots.iter().filter_map(|slot| Some(slot.origin.as_ref()?.folder)).collect();
        for (slot, path, node) in self.originals() {
            let body = overlay.slots[slot].body;
            let is_rewritten = !Node::alike(Some(node), Some(overlay.node(slot)));
            let is_removed = overlay.slots[slot].place.is_none();
            let is_entered = entered.contains(&slot) || !overlay.slots[slot].children.is_empty();
            let needed = match node {
                Node::Folder { .. } if is_entered || overlay.is_displaced(slot) => OPEN_FOLDER,
                Node::File { .. } if is_rewritten || is_removed && cfg!(windows) => 0o600,
                Node::File { .. } if is_removed => 0o400,
                _ => 0,
            };
            let mode = node.mode().unwrap_or_default();
            if mode & needed != needed && self.opened.insert(body, mode | needed).is_none() {
                self.push(slot, Operation::change(path, Some(node.clone()), Some(self.as_opened(slot, node))));
            }
        }
    }

    fn choose_stages(&mut self) {
        let overlay = self.overlay;
        // For each folder, the stage of what is in it.
        let mut inside: HashMap<SlotId, &str> = HashMap::from([(ROOT, "")]);
        for (slot, path, node) in self.originals() {
            let outer = overlay.slots[slot].origin.as_ref().map_or("", |origin| inside[&origin.folder]);
            let is_untouched =
                !overlay.is_displaced(slot) && self.as_opened(slot, node) == *node && node == overlay.node(slot);
            self.stages.insert(slot, outer);
            inside.insert(slot, if is_untouched && outer == path::parent(path) { path } else { outer });
        }
        for (slot, _) in &self.placed {
            if let (None, Some((folder, _))) = (&overlay.slots[*slot].origin, &overlay.slots[*slot].place) {
                self.stages.insert(*slot, inside[folder]);
                inside.insert(*slot, inside[folder]);
            }
        }
    }

    /// Gives the files that stay their new contents and modes, each once, whatever names it has.
    fn rewrite(&mut self) {
        let overlay = self.overlay;
        let staying: HashSet<BodyId> = self.placed.iter().map(|(slot, _)| overlay.slots[*slot].body).collect();
        let mut done = HashSet::new();
        for (slot, path, node) in self.originals().filter(|(slot, ..)| !overlay.is_folder(*slot)) {
            let body = overlay.slots[slot].body;
            let is_shared = overlay.bodies[body].on_disk.as_ref().is_some_and(|file| file.links > 1);
            let old = self.as_opened(slot, node);
            let new = overlay.node(slot);
            let is_wanted = staying.contains(&body) || is_shared && node != new;
            if is_wanted && old != *new && done.insert(body) {
                let operation = Operation::change(path, Some(old), Some(new.clone()));
                self.push(slot, Operation { in_place: Some(is_shared), ..operation });
            }
        }
    }

    /// Removes what goes and parks what moves, what is in a folder before the folder.
    fn clear(&mut self) {
        let overlay = self.overlay;
        let rewritten: HashSet<BodyId> = (self.schedule.operations.iter())
            .filter(|operation| operation.written_hash().is_some())
            .map(|operation| overlay.slots[overlay.loaded[&operation.path]].body)
            .collect();
        for (slot, path, node) in self.originals().rev().filter(|(slot, ..)| overlay.is_displaced(*slot)) {
            if overlay.slots[slot].place.is_some() {
                let parked =
                    path::join(self.stages[&slot], &format!(".codedrop-{}-{slot}{PARKED}", self.schedule.token));
                self.push(slot, Operation::rename(path, &parked));
                self.parked.insert(slot, parked);
            } else {
                let is_rewritten = rewritten.contains(&overlay.slots[slot].body);
                let old = if is_rewritten { overlay.node(slot).clone() } else { self.as_opened(slot, node) };
                let old_twin = overlay.slots[slot].origin.as_ref().and_then(|origin| origin.twin.clone());
                self.push(slot, Operation { old_twin, ..Operation::change(path, Some(old), None) });
            }
        }
    }

    /// Makes what is new and brings in what is parked. Hard links come last, when what they join is in place.
    fn fill(&mut self) {
        let overlay = self.overlay;
        let placed = self.placed.clone();
        let mut first_names: HashMap<BodyId, &str> = HashMap::new();
        for (slot, path) in placed.iter().filter(|(slot, _)| overlay.slots[*slot].origin.is_some()) {
            first_names.insert(overlay.slots[*slot].body, path);
        }
        let mut links = Vec::new();
        for (slot, path) in placed.iter().filter(|(slot, _)| overlay.is_displaced(*slot)) {
            let body = overlay.slots[*slot].body;
            if let Some(parked) = self.parked.remove(slot) {
                self.push(*slot, Operation::rename(&parked, path));
                continue;
            }
            let mut new = overlay.node(*slot).clone();
            if let Node::Folder { mode } = &mut new {
                *mode |= OPEN_FOLDER;
                self.opened.insert(body, *mode);
            }
            let operation = Operation::change(path, None, Some(new));
            match *first_names.entry(body).or_insert(path) {
                first if first == path => self.push(*slot, operation),
                first => links.push((*slot, Operation { twin: Some(first.into()), ..operation })),
            }
        }
        for (slot, operation) in links {
            self.push(slot, operation);
        }
    }

    /// A folder takes its own mode last, since that may forbid filling it.
    fn close(&mut self) {
        let overlay = self.overlay;
        for (slot, path) in std::mem::take(&mut self.placed).iter().rev().filter(|(slot, _)| overlay.is_folder(*slot)) {
            let new = overlay.node(*slot);
            let old = self.as_opened(*slot, overlay.original(*slot).map_or(new, |(_, node)| node));
            if old != *new {
                self.push(*slot, Operation::change(path, Some(old), Some(new.clone())));
            }
        }
    }
}
