//! Whose doing a difference is, when several commands are running.
//!
//! The disk does not say who wrote to it. A path goes to the one command that names it, and what none or several name
//! is shared: it belongs to no conversation, so that only the user can undo it.

use std::collections::{BTreeMap, HashMap, HashSet};

use codedrop_files::path;

use crate::part::Part;

/// Splits `part` among `commands`, by their positions. `None` stands for what is shared.
pub(super) fn attribute(mut part: Part, commands: &[&str]) -> Vec<(Option<usize>, Part)> {
    if part.entries.is_empty() {
        return Vec::new();
    } else if commands.len() == 1 {
        return vec![(Some(0), part)];
    }
    let mut traits = part.traits.take().unwrap_or_default();
    // Entries that can only be undone together form a group: those of a folder, of a move, and of hard links.
    let positions: HashMap<&str, usize> =
        part.entries.iter().enumerate().map(|(at, entry)| (entry.path.as_str(), at)).collect();
    let mut groups = Groups((0..part.entries.len()).collect());
    for (at, entry) in part.entries.iter().enumerate() {
        let twin = traits.get(&entry.path).and_then(|traits| traits.twin.as_deref());
        let folder = path::ancestors(&entry.path).rev().find(|folder| positions.contains_key(folder));
        for related in [folder, entry.from.as_deref(), entry.twin.as_deref(), twin].into_iter().flatten() {
            if let Some(other) = positions.get(related) {
                groups.join(at, *other);
            }
        }
    }
    let names: Vec<HashSet<&str>> = commands.iter().map(|command| names_in(command)).collect();
    let mut claims: HashMap<usize, HashSet<usize>> = HashMap::new();
    for (at, entry) in part.entries.iter().enumerate() {
        let naming = (0..commands.len()).filter(|command| names[*command].contains(path::name(&entry.path)));
        claims.entry(groups.leader(at)).or_default().extend(naming);
    }
    let mut parts: BTreeMap<Option<usize>, Part> = BTreeMap::new();
    for (at, entry) in part.entries.into_iter().enumerate() {
        let claimants = &claims[&groups.leader(at)];
        let owner = claimants.iter().next().copied().filter(|_| claimants.len() == 1);
        let owned = parts.entry(owner).or_default();
        owned.traits.get_or_insert_default().extend(traits.remove_entry(&entry.path));
        owned.entries.push(entry);
    }
    parts.into_iter().collect()
}

/// The last part of each word that could be a path.
fn names_in(command: &str) -> HashSet<&str> {
    let words = command.split(|c: char| c.is_whitespace() || "\"'`;&|<>()=,".contains(c));
    words.filter_map(|word| word.rsplit(['/', '\\']).find(|name| !name.is_empty())).collect()
}

/// Disjoint sets of positions.
struct Groups(Vec<usize>);

impl Groups {
    fn leader(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, a: usize, b: usize) {
        let leader = self.leader(a);
        self.0[leader] = self.leader(b);
    }
}
