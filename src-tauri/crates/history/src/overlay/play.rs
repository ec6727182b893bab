//! Plays one part on the overlay: finds what is at each path, takes it all out, and puts in what is to be there.

use std::collections::{HashMap, HashSet};

use codedrop_files::{Entry, Kind, Node, path};

use super::{Overlay, ROOT, SlotId};
use crate::part::Transition;
use crate::{Error, Result};

/// One transition, as far as it is worked out.
struct Turn<'a> {
    transition: &'a Transition,
    /// What is at the path now.
    found: Option<SlotId>,
    /// What is to be there, unless that is a new thing or nothing.
    incoming: Option<SlotId>,
    /// What `incoming` was before this part, which may go on to change it through another of its names.
    was: Option<Node>,
    /// What is to be there.
    wanted: Option<Node>,
}

impl Overlay<'_> {
    /// Takes each path from what is there to its transition's `after`. They are in the order of their paths.
    ///
    /// What is not as a transition expects is noted in `conflicts`, and is replaced all the same. A folder that holds
    /// anything else is never removed.
    pub fn play(&mut self, transitions: &[Transition]) -> Result<()> {
        let mut turns = self.find_all(transitions)?;
        let positions: HashMap<&str, usize> =
            transitions.iter().enumerate().map(|(at, transition)| (transition.path.as_str(), at)).collect();
        let sources: Vec<Option<usize>> =
            transitions.iter().map(|transition| positions.get(transition.from.as_deref()?).copied()).collect();
        let conflicts = self.compare(&turns, &sources)?;
        self.choose_incoming(&mut turns, &sources);
        let places: Vec<_> = turns.iter().map(|turn| self.detach(turn.found?)).collect();
        let spared = self.spare_occupied_folders(&mut turns, &places)?;
        for (_, conflict) in conflicts.into_iter().filter(|(at, _)| !spared.contains(at)) {
            self.conflicts.entry(conflict.path.clone()).or_insert(conflict);
        }
        let mut folders = HashMap::from([("", ROOT)]);
        let mut filled = Vec::new();
        for (turn, place) in turns.iter().zip(&places) {
            let Some(wanted) = &turn.wanted else { continue };
            let path = turn.transition.path.as_str();
            // The user may have changed the case of a name since, which a thing that stays keeps.
            let stays = place.as_ref().filter(|_| turn.incoming == turn.found);
            let name = stays.map_or(path::name(path), |(_, name)| name);
            let folder = self.folder_at(path::parent(path), &mut folders)?;
            if let Some(other) = self.child(folder, name, None)? {
                return Err(Error::InTheWay(self.original(other).map_or(path, |(path, _)| path).to_owned()));
            }
            let slot = self.filled(turn, wanted);
            self.attach(slot, folder, name);
            if self.is_folder(slot) {
                folders.insert(path, slot);
            }
            filled.push((slot, turn.transition));
        }
        for (slot, transition) in filled {
            if let Some(twin) = transition.twin.as_deref().filter(|_| self.slots[slot].origin.is_none()) {
                self.join(slot, twin)?;
            }
        }
        Ok(())
    }

    /// Where case is ignored, two paths can lead to one thing. It is then that of the path which spells it right.
    fn find_all<'t>(&mut self, transitions: &'t [Transition]) -> Result<Vec<Turn<'t>>> {
        let uncovered = transitions.iter().filter(|transition| transition.uncovered);
        let leaving: HashSet<&str> = uncovered.filter_map(|transition| transition.from.as_deref()).collect();
        let mut found = Vec::new();
        for Transition { path, before, .. } in transitions {
            // All that is in a folder which was not recorded leaves with it, and so is in nothing's way.
            let is_carried_off = before.is_none() && path::ancestors(path).any(|folder| leaving.contains(folder));
            found.push(if is_carried_off { None } else { self.find(path, before.as_ref())? });
        }
        let mut claimed: HashSet<SlotId> =
            found.iter().flatten().filter(|found| found.1).map(|found| found.0).collect();
        let turn = |(transition, found): (&'t Transition, Option<(SlotId, bool)>)| Turn {
            transition,
            found: found.filter(|(slot, is_exact)| *is_exact || claimed.insert(*slot)).map(|(slot, _)| slot),
            incoming: None,
            was: None,
            wanted: transition.after.clone(),
        };
        Ok(transitions.iter().zip(found).map(turn).collect())
    }

    /// Reads what was found, and gives each turn whose path is neither as it expects nor as it wants.
    fn compare(&mut self, turns: &[Turn<'_>], sources: &[Option<usize>]) -> Result<Vec<(usize, Entry)>> {
        let mut conflicts = Vec::new();
        for (at, Turn { transition, found, .. }) in turns.iter().enumerate() {
            let Transition { path, before, after, .. } = transition;
            let mut on_disk = path.as_str().to_owned();
            // What was not recorded is known by its kind alone. It is moved back, unless the user has done that.
            let is_unrecorded = |node: &Option<Node>| node.as_ref().and_then(Node::hash) == Some("");
            let source_is_gone = sources[at].is_some_and(|source| turns[source].found.is_none());
            if let Some(slot) = *found {
                let expects_unrecorded = is_unrecorded(before) || is_unrecorded(after) && source_is_gone;
                if expects_unrecorded && self.node(slot).kind() == Kind::File {
                    continue;
                }
                self.read(slot, before.as_ref())?;
                if let Some(origin) = &mut self.slots[slot].origin {
                    origin.twin = origin.twin.take().or_else(|| transition.old_twin.clone());
                    on_disk.clone_from(&origin.path);
                }
            }
            let current = found.map(|slot| self.node(slot));
            let is_lost = transition.uncovered && source_is_gone && current.is_none();
            if is_lost || !Node::alike(current, before.as_ref()) && !Node::alike(current, after.as_ref()) {
                let expected = if is_lost { after.clone() } else { before.clone() };
                let after = current.cloned();
                conflicts.push((at, Entry { path: on_disk, before: expected, after, ..Entry::default() }));
            }
        }
        Ok(conflicts)
    }

    /// Settles which of the things that were found go on, by a move or where they are.
    fn choose_incoming(&self, turns: &mut [Turn<'_>], sources: &[Option<usize>]) {
        let can_become = |slot: &SlotId, wanted: &Option<Node>| match (self.node(*slot), wanted) {
            (link @ Node::Link { .. }, Some(wanted)) => link == wanted,
            (node, wanted) => Some(node.kind()) == wanted.as_ref().map(Node::kind),
        };
        let movers: Vec<Option<SlotId>> = (turns.iter().zip(sources))
            .map(|(turn, source)| turns[(*source)?].found.filter(|slot| can_become(slot, &turn.wanted)))
            .collect();
        let moving: HashSet<SlotId> = movers.iter().flatten().copied().collect();
        for (at, mover) in movers.into_iter().enumerate() {
            let recorded = turns[sources[at].unwrap_or(at)].transition.before.as_ref().and_then(Node::mode);
            let turn = &mut turns[at];
            let stays =
                |slot: &SlotId| !turn.transition.is_new && !moving.contains(slot) && can_become(slot, &turn.wanted);
            turn.incoming = mover.or(turn.found.filter(stays));
            let Some(slot) = turn.incoming else {
                turn.wanted.take_if(|_| turn.transition.uncovered);
                continue;
            };
            let current = self.node(slot);
            turn.was = Some(current.clone());
            // A mode that the change did not set stays as the user has it.
            let set_mode = turn.wanted.as_ref().and_then(Node::mode).filter(|mode| Some(*mode) != recorded);
            let mode = set_mode.or(current.mode()).unwrap_or_default();
            let contents = if turn.transition.uncovered { Some(current.clone()) } else { turn.wanted.take() };
            turn.wanted = contents.map(|node| node.with_mode(mode));
        }
    }

    /// Puts back each folder that was to go and holds something else. Gives the turns that this leaves with no effect.
    fn spare_occupied_folders(
        &mut self,
        turns: &mut [Turn<'_>],
        places: &[Option<(SlotId, String)>],
    ) -> Result<HashSet<usize>> {
        let going_on: HashSet<SlotId> = turns.iter().filter_map(|turn| turn.incoming).collect();
        let mut spared = HashSet::new();
        let mut merged = Vec::new();
        // What is in a folder is settled before the folder is.
        for (at, turn) in turns.iter_mut().enumerate().rev() {
            let (Some(slot), Some((folder, name))) = (turn.found, &places[at]) else { continue };
            if going_on.contains(&slot) || !self.is_folder(slot) || !self.is_occupied(slot) {
                continue;
            }
            match &turn.wanted {
                None => {
                    self.attach(slot, *folder, name);
                    spared.insert(at);
                }
                Some(Node::Folder { .. }) => {
                    turn.was = Some(self.node(slot).clone());
                    merged.extend(turn.incoming.replace(slot).map(|mover| (at, mover)));
                }
                Some(_) => return Err(Error::InTheWay(turn.transition.path.clone())),
            }
        }
        // The folder that is there can stand in for one that was to be moved there only if nothing would be left behind.
        match merged.into_iter().find(|(_, mover)| self.is_occupied(*mover)) {
            Some((at, _)) => Err(Error::InTheWay(turns[at].transition.path.clone())),
            None => Ok(spared),
        }
    }

    /// The folder at `path`, made if it is missing.
    fn folder_at<'p>(&mut self, path: &'p str, known: &mut HashMap<&'p str, SlotId>) -> Result<SlotId> {
        if let Some(folder) = known.get(path) {
            return Ok(*folder);
        }
        let parent = self.folder_at(path::parent(path), known)?;
        let folder = match self.child(parent, path::name(path), None)? {
            Some(slot) if self.is_folder(slot) => slot,
            Some(_) => return Err(Error::InTheWay(path.into())),
            None => {
                let slot = self.new_thing(Node::Folder { mode: Node::usual_mode(Kind::Folder) });
                self.attach(slot, parent, path::name(path));
                slot
            }
        };
        known.insert(path, folder);
        Ok(folder)
    }

    /// The slot that holds `wanted`. Other names of a file take new contents only if the change gave them those too.
    fn filled(&mut self, turn: &Turn<'_>, wanted: &Node) -> SlotId {
        if let Some((slot, was)) = turn.incoming.zip(turn.was.as_ref()) {
            let body = &mut self.bodies[self.slots[slot].body];
            let keeps_contents = Node::alike(Some(was), Some(wanted));
            if keeps_contents || body.links == 1 || turn.transition.in_place {
                let mode = if was.mode() == wanted.mode() { body.node.mode() } else { wanted.mode() };
                let contents = if keeps_contents { &body.node } else { wanted };
                body.node = contents.clone().with_mode(mode.unwrap_or_default());
                return slot;
            }
        }
        self.new_thing(wanted.clone())
    }

    /// Makes a new file a hard link to `twin`, if their contents agree.
    fn join(&mut self, slot: SlotId, twin: &str) -> Result<()> {
        let Some((twin, _)) = self.find(twin, None)? else { return Ok(()) };
        let wanted = self.node(slot).clone();
        if self.node(twin).size() == wanted.size() && wanted.kind() == Kind::File {
            self.read(twin, Some(&wanted))?;
            if Node::alike(Some(self.node(twin)), Some(&wanted)) {
                let body = self.slots[twin].body;
                self.slots[slot].body = body;
                self.bodies[body].links += 1;
            }
        }
        Ok(())
    }
}
