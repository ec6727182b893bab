//! Decides what becomes of each thing when its task is taken back, from how it is on the disk.

use std::collections::{BTreeMap, HashMap, HashSet};

use codedrop_files::{Entry, FileDiff, LineKind, Node};

use super::contents::Contents;
use super::net::{self, Placed, Shared, Thing};
use super::{Conflict, ConflictKind, Settlement, TakeBack, is_folder};
use crate::Result;
use crate::overlay::Overlay;

#[derive(Default)]
pub(super) struct Reversals {
    /// From the disk to the task taken back.
    pub entries: Vec<Entry>,
    pub conflicts: Vec<Conflict>,
    pub during_command: Vec<String>,
    /// The paths that somebody else has changed too, with what is there now.
    pub shared: BTreeMap<String, Option<Node>>,
    /// All that was found on the disk, however conflicts are settled.
    pub seen: Vec<Option<Placed>>,
}

/// One thing's way back.
struct Reversal<'t> {
    thing: &'t Thing,
    /// It, on the disk.
    found: Option<Placed>,
    wanted: Option<Placed>,
    /// What else is on the disk at the wanted path.
    occupant: Option<Placed>,
    /// The user chose to have the occupant replaced.
    displaces: bool,
}

struct Planner<'p, 'a> {
    request: &'p TakeBack,
    contents: &'p mut Contents<'a>,
    conflicts: Vec<Conflict>,
}

impl Reversals {
    pub fn of(
        things: &[Thing],
        request: &TakeBack,
        disk: &mut Overlay<'_>,
        contents: &mut Contents<'_>,
    ) -> Result<Self> {
        let mut all = Self::default();
        let mut planner = Planner { request, contents, conflicts: Vec::new() };
        let mut reversals = Vec::new();
        for thing in things {
            let mut look = |at: Option<&Placed>| -> Result<Option<Placed>> {
                let found = at.map(|at| disk.look(&at.path, !thing.is_uncovered())).transpose()?.flatten();
                Ok(found.map(|(path, node)| Placed { path, node }))
            };
            let found = look(thing.end.as_ref())?;
            // Where case is ignored, the old name of a thing may lead to the thing itself.
            let occupant = look(thing.start.as_ref())?.filter(|occupant| Some(occupant) != found.as_ref());
            for Placed { path, node } in found.iter().chain(&occupant) {
                planner.contents.note_on_disk(path, node);
            }
            all.seen.extend([found.clone(), occupant.clone()]);
            if thing.during_command && !thing.is_new_folder() {
                all.during_command.push(thing.path().into());
            }
            if request.keeps(thing.path()) {
                continue;
            }
            let now = if thing.end.is_some() { node_of(&found) } else { node_of(&occupant) };
            if !thing.is_uncovered() && (thing.shared.is_some() || !Node::alike(now, node_of(&thing.end))) {
                all.shared.insert(thing.path().into(), now.cloned());
            }
            reversals.extend(planner.reverse(thing, found, occupant));
        }
        planner.make_room(&mut reversals);
        all.entries = entries(&reversals);
        all.conflicts = planner.conflicts;
        all.conflicts.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(all)
    }
}

fn node_of(placed: &Option<Placed>) -> Option<&Node> {
    placed.as_ref().map(|placed| &placed.node)
}

impl Planner<'_, '_> {
    /// `None` if the thing is left as it is.
    fn reverse<'t>(
        &mut self,
        thing: &'t Thing,
        found: Option<Placed>,
        occupant: Option<Placed>,
    ) -> Option<Reversal<'t>> {
        let Some(start) = &thing.start else {
            let found = found.filter(|_| !thing.is_uncovered())?;
            let is_as_made = Node::alike(Some(&found.node), node_of(&thing.end)) && thing.shared.is_none();
            let goes = is_as_made || self.takes_back(&found.path, ConflictKind::Created, Some(&found.node), None);
            return goes.then_some(Reversal { thing, found: Some(found), wanted: None, occupant, displaces: false });
        };
        let is_back = |placed: &Placed| Node::alike(Some(&placed.node), Some(&start.node));
        let node = match (&thing.end, &found) {
            (Some(end), Some(found)) => self.merged(thing, &start.node, &end.node, found)?,
            // Its contents are lost with it, or the user has brought it back.
            _ if thing.is_uncovered() || occupant.as_ref().is_some_and(is_back) => return None,
            (Some(_), None) => {
                let comes_back = is_folder(&start.node)
                    || self.takes_back(thing.path(), ConflictKind::Gone, None, Some(&start.node));
                comes_back.then(|| start.node.clone())?
            }
            (None, _) => self.settle_lines(&start.path, thing.start_keeping_others()?, &start.node)?,
        };
        // A thing that the task did not move stays under the name that the user has given it.
        let stays = found.as_ref().filter(|_| thing.path() == start.path);
        let wanted = Placed { path: stays.unwrap_or(start).path.clone(), node };
        let is_done = found.as_ref() == Some(&wanted);
        (!is_done).then_some(Reversal { thing, found, wanted: Some(wanted), occupant, displaces: false })
    }

    /// What a thing that the task changed from `start` to `end` is to hold.
    fn merged(&mut self, thing: &Thing, start: &Node, end: &Node, found: &Placed) -> Option<Node> {
        let Placed { path, node: now } = found;
        // A mode that the task did not set stays as the user has it.
        let keeps_mode = start.mode() == end.mode() && now.kind() == start.kind();
        let mode = if keeps_mode { now.mode() } else { start.mode() }.unwrap_or_default();
        if thing.is_uncovered() {
            return (now.kind() == start.kind()).then(|| now.clone().with_mode(mode));
        }
        let is_entangled = matches!(thing.shared, Some(Shared::Entangled)) && !Node::alike(Some(now), Some(start));
        let sides = thing.start_keeping_others().filter(|_| !is_entangled).and_then(|kept| {
            let (keeping, taking) = self.contents.merge(path, end, now, kept)?;
            let taking = if kept == start { taking } else { self.contents.merge(path, end, now, start)?.1 };
            Some((keeping, taking))
        });
        let node = match sides {
            Some((keeping, taking)) => self.settle_lines(path, &keeping, &taking)?,
            None => self.takes_back(path, ConflictKind::Whole, Some(now), Some(start)).then(|| start.clone())?,
        };
        Some(node.with_mode(mode))
    }

    /// The file with the chosen side of each place in which its two versions differ.
    fn settle_lines(&mut self, path: &str, keeping: &Node, taking: &Node) -> Option<Node> {
        if Node::alike(Some(keeping), Some(taking)) {
            return Some(taking.clone());
        }
        let keeping = &keeping.clone().with_mode(taking.mode().unwrap_or_default());
        let mut diff = self.contents.diff(path, Some(keeping), Some(taking))?;
        if !diff.divisible {
            return Some(if self.settle(path, ConflictKind::Whole, 0, diff) { taking } else { keeping }.clone());
        }
        let mut kept = Vec::new();
        for (index, hunk) in std::mem::take(&mut diff.hunks).into_iter().enumerate() {
            let [added, removed] =
                [LineKind::Add, LineKind::Remove].map(|kind| hunk.lines.iter().filter(|it| it.kind == kind).count());
            if !self.settle(
                path,
                ConflictKind::Lines,
                index,
                FileDiff { hunks: vec![hunk], added, removed, ..diff.clone() },
            ) {
                kept.push(index);
            }
        }
        self.contents.without_hunks(path, keeping, taking, &kept)
    }

    /// Notes a conflict about a whole thing, and gives whether the user chose to take the task back there.
    fn takes_back(&mut self, path: &str, kind: ConflictKind, keeping: Option<&Node>, taking: Option<&Node>) -> bool {
        self.contents.diff(path, keeping, taking).is_some_and(|diff| self.settle(path, kind, 0, diff))
    }

    fn settle(&mut self, path: &str, kind: ConflictKind, index: usize, diff: FileDiff) -> bool {
        let id = format!("{kind:?}:{index}:{path}");
        let settled = self.request.settled.get(&id).copied().or(self.request.otherwise);
        self.conflicts.push(Conflict { id, path: path.into(), kind, diff, settled });
        settled == Some(Settlement::TakeBack)
    }

    /// Asks about each thing whose old path will not be free. One that then stays may be in the way of another.
    fn make_room(&mut self, reversals: &mut Vec<Reversal<'_>>) {
        loop {
            let count = reversals.len();
            let leaving = reversals.iter().filter(|reversal| reversal.moves());
            let vacated: HashSet<String> = leaving.filter_map(|it| Some(it.found.as_ref()?.path.clone())).collect();
            let mut claimed: HashMap<String, Placed> = HashMap::new();
            reversals.retain_mut(|reversal| {
                let Some(wanted) = reversal.wanted.clone().filter(|_| reversal.moves()) else { return true };
                let occupant = reversal.occupant.clone().filter(|occupant| !vacated.contains(&occupant.path));
                let rival = claimed.insert(wanted.path.clone(), wanted.clone());
                let Some(other) = occupant.or(rival).filter(|_| !reversal.displaces) else { return true };
                if is_folder(&other.node) && is_folder(&wanted.node) {
                    // The folder that is there will do, and what is in ours moves by itself.
                    reversal.wanted = None;
                    return true;
                }
                reversal.displaces =
                    self.takes_back(&wanted.path, ConflictKind::Occupied, Some(&other.node), Some(&wanted.node));
                reversal.displaces
            });
            if reversals.len() == count {
                return;
            }
        }
    }
}

impl Reversal<'_> {
    /// Whether it leaves a path or comes to one.
    fn moves(&self) -> bool {
        self.found.as_ref().map(|found| &found.path) != self.wanted.as_ref().map(|wanted| &wanted.path)
    }

    fn displaced(&self) -> Option<&Placed> {
        self.occupant.as_ref().filter(|_| self.displaces)
    }
}

fn entries(reversals: &[Reversal<'_>]) -> Vec<Entry> {
    let displaced: HashSet<&str> = reversals.iter().filter_map(|it| Some(it.displaced()?.path.as_str())).collect();
    let is_displaced = |it: &Reversal<'_>| it.found.as_ref().is_some_and(|found| displaced.contains(&*found.path));
    let standing: Vec<_> = reversals.iter().filter(|it| it.moves() || !is_displaced(it)).collect();
    let removals = reversals.iter().filter_map(Reversal::displaced).map(|occupant| (Some(occupant), None));
    let mut entries = net::entries(removals.chain(standing.iter().map(|it| (it.found.as_ref(), it.wanted.as_ref()))));

    let mut trashed = displaced.clone();
    let mut twins = HashMap::new();
    for Reversal { thing, found, wanted, .. } in standing {
        match (found, wanted) {
            (None, Some(wanted)) => twins.extend(thing.twin.as_ref().map(|twin| (wanted.path.as_str(), twin))),
            (Some(found), _) if thing.brought_in => drop(trashed.insert(&found.path)),
            _ => {}
        }
    }
    for entry in &mut entries {
        entry.trashed = trashed.contains(entry.path.as_str());
        entry.twin = twins.get(entry.path.as_str()).map(|twin| (*twin).clone());
    }
    entries
}
