//! From what a scan found to a part of a change: what was moved, what is new, and what has come from elsewhere.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use codedrop_files::{Entry, Kind, path};

use super::index::{Delta, Lookup, Seen};
use crate::part::{Part, Traits};

/// The index and what a scan found, side by side.
struct Comparison<'a> {
    lookup: &'a Lookup<'a>,
    delta: &'a Delta,
    /// When the first of the running commands began, by the file system's clock.
    started: i64,
    /// For each thing that was moved, its old path by its new one.
    came_from: HashMap<&'a str, &'a str>,
    /// The same moves, by their old paths.
    went_to: HashMap<&'a str, &'a str>,
    /// Whether something that was not covered has gone, so that a new file may be all that is left of it.
    has_lost_uncovered: bool,
}

/// Where a thing that the index does not know has come from.
#[derive(PartialEq)]
enum Provenance {
    Made,
    /// It is new on this volume and has an old date: it was unpacked, copied, or moved here from another volume.
    Unknown,
    /// It is older than the command, so it was moved here from somewhere that is not covered.
    Elsewhere,
}

/// What has happened to the covered files, and where the others were moved.
pub(super) fn differences<'a>(lookup: &'a Lookup<'a>, delta: &'a Delta, started: i64) -> Part {
    let mut comparison = Comparison {
        lookup,
        delta,
        started,
        came_from: HashMap::new(),
        went_to: HashMap::new(),
        has_lost_uncovered: false,
    };
    comparison.find_moves();
    comparison.has_lost_uncovered = delta.keys().any(|path| comparison.is_lost_uncovered(path));
    let mut paths: BTreeSet<&str> = delta.keys().map(String::as_str).collect();
    if !comparison.came_from.is_empty() {
        let known = lookup.index.paths.keys().map(String::as_str);
        paths.extend(known.filter(|path| comparison.is_displaced(path::parent(path))));
    }
    let mut changes: Vec<(Entry, Traits)> = paths.into_iter().filter_map(|path| comparison.change_at(path)).collect();
    comparison.note_twins(&mut changes);
    gather_brought_in(&mut changes);
    let notable = changes.iter().filter(|(_, traits)| *traits != Traits::default());
    let traits: BTreeMap<_, _> = notable.map(|(entry, traits)| (entry.path.clone(), traits.clone())).collect();
    Part { traits: Some(traits), ..Part::of(changes.into_iter().map(|(entry, _)| entry).collect()) }
}

impl<'a> Comparison<'a> {
    fn before(&self, path: &str) -> Option<&'a Seen> {
        self.lookup.index.paths.get(path)
    }

    fn after(&self, path: &str) -> Option<&'a Seen> {
        self.delta.get(path).map_or_else(|| self.before(path), Option::as_ref)
    }

    fn has_same_thing(&self, path: &str) -> bool {
        self.before(path).zip(self.after(path)).is_some_and(|(before, after)| before.is_same_thing(after))
    }

    fn is_displaced(&self, path: &str) -> bool {
        self.came_from.contains_key(path) || self.went_to.contains_key(path)
    }

    fn is_lost_uncovered(&self, path: &str) -> bool {
        let is_cache = path::name(path) == "__pycache__";
        let was_uncovered = self.before(path).is_some_and(|before| before.node.is_none());
        was_uncovered && !is_cache && self.after(path).is_none() && !self.went_to.contains_key(path)
    }

    fn find_moves(&mut self) {
        let changed: Vec<&str> =
            self.delta.keys().map(String::as_str).filter(|path| !self.has_same_thing(path)).collect();
        let mut left: HashMap<(u64, u64), Vec<(&str, &Seen)>> = HashMap::new();
        for (path, before) in changed.iter().rev().filter_map(|path| Some((*path, self.before(path)?))) {
            if let Some(identity) = before.stat.identity.filter(|_| before.outline().is_some()) {
                left.entry(identity).or_default().push((path, before));
            }
        }
        for path in changed {
            let Some(after) = self.after(path).filter(|after| after.outline().is_some()) else { continue };
            let names = after.stat.identity.and_then(|identity| left.get_mut(&identity));
            if let Some((from, _)) = names.and_then(|names| names.pop_if(|(_, before)| before.has_moved_to(after))) {
                self.came_from.insert(path, from);
                self.went_to.insert(from, path);
            }
        }
    }

    /// Whether `path` lay in a folder that is still there and can no longer be read, so that nothing is known of it.
    fn is_out_of_sight(&self, path: &str) -> bool {
        path::ancestors(path).any(|folder| {
            let now = self.went_to.get(folder).copied().or(self.has_same_thing(folder).then_some(folder));
            now.and_then(|now| self.after(now)).is_some_and(|after| after.node.is_none())
        })
    }

    fn change_at(&self, path: &str) -> Option<(Entry, Traits)> {
        let before = self.before(path);
        let after = self.after(path);
        let from = self.came_from.get(path).copied();
        let to = self.went_to.get(path).copied();
        let stays = self.has_same_thing(path);
        // The thing that was here as it is now, and the thing that is here as it was.
        let old_thing_now = if stays { after } else { to.and_then(|to| self.after(to)) };
        let new_thing_then = if stays { before } else { from.and_then(|from| self.before(from)) };
        let is_uncovered = |seen: &Seen| seen.node.is_none();
        let node = |seen: Option<&Seen>, other: Option<&Seen>| match (seen?, other) {
            (seen, Some(other)) if is_uncovered(seen) || is_uncovered(other) => seen.outline(),
            (seen, _) => seen.node.clone(),
        };
        let entry = Entry {
            path: path.into(),
            before: node(before, old_thing_now),
            after: node(after, new_thing_then),
            from: from.map(String::from),
            ..Entry::default()
        };
        let mut traits = Traits::default();
        if let Some((after, then)) = after.zip(new_thing_then) {
            traits.uncovered = is_uncovered(after) || is_uncovered(then);
            let is_linked = |seen: &Seen| seen.stat.shared_identity().is_some();
            traits.in_place = is_linked(after) && is_linked(then) && after.hash() != then.hash();
        } else if let Some(after) = after.filter(|after| !is_uncovered(after)) {
            // It may be all that is left of a file that was not covered.
            if before.is_some_and(is_uncovered) && to.is_none() {
                return None;
            }
            let provenance = self.provenance(path, after);
            if provenance == Provenance::Elsewhere && before.is_none() {
                return None;
            }
            traits.brought_in = provenance != Provenance::Made && (entry.before != entry.after || to.is_some());
            traits.brought_in |= self.has_lost_uncovered && before.is_none();
            let has_links = |seen: &Seen| seen.stat.shared_identity().is_some();
            traits.replaced = before.is_some_and(|before| has_links(before) || has_links(after));
        } else if after.is_none() && to.is_none() && self.is_out_of_sight(path) {
            return None;
        }
        let is_changed = if stays && traits.uncovered {
            before.map(|seen| seen.stat.mode) != after.map(|seen| seen.stat.mode)
        } else {
            entry.before != entry.after || traits.replaced
        };
        let is_rehoused = entry.after.is_some() && self.is_displaced(path::parent(path));
        (is_changed || is_rehoused || self.is_displaced(path)).then_some((entry, traits))
    }

    fn provenance(&self, path: &str, seen: &Seen) -> Provenance {
        let has_old_date = predates(seen.stat.times.0, self.started);
        let is_old = seen.born.map_or(has_old_date, |born| predates(born, self.started));
        if !is_old && !has_old_date {
            return Provenance::Made;
        }
        let is_link_to_known = self.lookup.thing(path, seen).is_some_and(|known| known.node.is_some());
        let is_certainly_old = is_old && seen.born.is_some();
        let is_copy_of_known = || seen.hash().is_some_and(|hash| self.lookup.packed_at(path, hash).is_some());
        if is_link_to_known || !is_certainly_old && is_copy_of_known() {
            Provenance::Made
        } else if is_old {
            Provenance::Elsewhere
        } else {
            Provenance::Unknown
        }
    }

    /// Notes, for each file with hard links that comes or goes, another name to join it to.
    fn note_twins(&self, changes: &mut [(Entry, Traits)]) {
        let shared = |seen: Option<&Seen>| seen.filter(|seen| seen.node.is_some())?.stat.shared_identity();
        let is_linked = |(entry, _): &(Entry, Traits)| {
            shared(self.before(&entry.path)).or(shared(self.after(&entry.path))).is_some()
        };
        if !changes.iter().any(is_linked) {
            return;
        }
        /// For each file, a name that it has on both sides if there is one, and otherwise its first.
        type Anchors<'a> = HashMap<(u64, u64), (bool, &'a str)>;
        let mut anchors: [Anchors<'_>; 2] = Default::default();
        for path in self.lookup.index.paths.keys().chain(self.delta.keys()).map(String::as_str) {
            let sides = [(self.before(path), &self.went_to), (self.after(path), &self.came_from)];
            for (anchors, (seen, moves)) in anchors.iter_mut().zip(sides) {
                if let Some(identity) = shared(seen) {
                    let candidate = (!self.has_same_thing(path) && !moves.contains_key(path), path);
                    anchors.entry(identity).and_modify(|best| *best = candidate.min(*best)).or_insert(candidate);
                }
            }
        }
        for (entry, traits) in changes {
            let twin = |side: usize, seen| {
                let (_, anchor) = anchors[side].get(&shared(seen)?)?;
                (*anchor != entry.path).then(|| (*anchor).to_owned())
            };
            traits.twin = twin(1, self.after(&entry.path));
            entry.twin = twin(0, self.before(&entry.path));
        }
    }
}

/// Whether `time` is certainly before `start`. A round time may have been rounded down, as FAT and exFAT do.
fn predates(time: i64, start: i64) -> bool {
    let tick =
        [(1_000_000_000, 2_000_000_000), (10_000_000, 10_000_000)].into_iter().find(|(unit, _)| time % unit == 0);
    time + tick.map_or(1, |(_, tick)| tick) <= start
}

/// Lets a new folder go to the trash with what was brought into it, as one item. Any other folder stays out of it.
fn gather_brought_in(changes: &mut [(Entry, Traits)]) {
    let is_folder = |entry: &Entry| entry.after.as_ref().is_some_and(|node| node.kind() == Kind::Folder);
    let files = changes.iter().filter(|(entry, traits)| traits.brought_in && !is_folder(entry));
    let holding: HashSet<String> =
        files.flat_map(|(entry, _)| path::ancestors(&entry.path)).map(String::from).collect();
    for (entry, traits) in changes.iter_mut().filter(|(entry, _)| is_folder(entry)) {
        traits.brought_in = entry.before.is_none() && entry.from.is_none() && holding.contains(&entry.path);
    }
}
