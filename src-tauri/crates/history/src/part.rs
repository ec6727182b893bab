//! One stretch of a change, and the same read forwards or backwards.

use std::collections::{BTreeMap, HashMap, HashSet};

use codedrop_files::{Entry, Node, Stat};
use serde::{Deserialize, Serialize};

/// What the file tools did, or what changed while a command ran and CodeDrop wrote nothing.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Part {
    pub command: Option<String>,
    /// In the order of their paths.
    pub entries: Vec<Entry>,
    /// By the paths of the entries that have any. Formats 1 and 2 stored none.
    #[serde(default)]
    pub traits: Option<BTreeMap<String, Traits>>,
    /// Other commands that were running, any of which may have done this.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alongside: Vec<String>,
    /// Whether an earlier part of the change is of the same run of the command.
    #[serde(default, skip_serializing_if = "is_false")]
    pub continues: bool,
}

/// What contents and modes do not tell about the thing that an entry leaves at its path.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Traits {
    /// It has hard links, and was changed for all of them.
    #[serde(skip_serializing_if = "is_false")]
    pub in_place: bool,
    /// Those of its hard links that have no entry, under which its versions are listed too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_names: Vec<String>,
    /// It is another file than was here before, and one of the two has hard links.
    #[serde(skip_serializing_if = "is_false")]
    pub replaced: bool,
    /// Its contents were not recorded. It can be moved and take a mode, and is never made or removed.
    #[serde(skip_serializing_if = "is_false")]
    pub uncovered: bool,
    /// It may be the only copy of something that was not covered, so an undo sends it to the trash.
    #[serde(skip_serializing_if = "is_false")]
    pub brought_in: bool,
    /// It is a hard link to this path. [`Entry::twin`] says the same of what was here before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub twin: Option<String>,
}

fn is_false(flag: &bool) -> bool {
    !flag
}

/// An entry as it is to be played: `path` goes from `before` to `after`.
#[derive(Debug, Clone)]
pub(crate) struct Transition {
    pub path: String,
    pub before: Option<Node>,
    pub after: Option<Node>,
    pub from: Option<String>,
    /// Whether `after` is neither the thing that was here nor one that is moved here.
    pub is_new: bool,
    /// Whether `after` is to change for all of its hard links.
    pub in_place: bool,
    /// Whether the contents of `after` were not recorded.
    pub uncovered: bool,
    /// Whether `before` goes to the trash.
    pub trashed: bool,
    /// A hard link to `before`.
    pub old_twin: Option<String>,
    /// A hard link to `after`.
    pub twin: Option<String>,
}

/// A file whose contents are not known. No stored contents have the empty hash.
pub(crate) fn unread_file(stat: &Stat) -> Node {
    Node::File { hash: String::new(), size: stat.size, mode: stat.mode }
}

/// The hash of a file whose contents are known.
pub(crate) fn known_hash(node: Option<&Node>) -> Option<&str> {
    node?.hash().filter(|hash| !hash.is_empty())
}

impl Part {
    /// A part whose entries have no traits.
    pub fn of(entries: Vec<Entry>) -> Self {
        Self { entries, traits: Some(BTreeMap::new()), ..Self::default() }
    }

    fn entry(&self, path: &str) -> Option<&Entry> {
        self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok().map(|at| &self.entries[at])
    }

    /// The traits of `entry`. For formats 1 and 2 they are worked out, erring on the side of sparing other links.
    pub fn traits_of(&self, entry: &Entry) -> Traits {
        if let Some(traits) = &self.traits {
            return traits.get(&entry.path).cloned().unwrap_or_default();
        }
        let twin = entry.twin.as_deref().and_then(|twin| self.entry(twin));
        let in_place = self.command.is_none() || twin.is_some_and(|twin| twin.after == entry.after);
        Traits { in_place, replaced: !in_place && entry.twin.is_some(), ..Traits::default() }
    }

    /// Each entry with each path whose contents it changed.
    pub fn named_entries(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.entries.iter().flat_map(|entry| {
            let traits = self.traits.as_ref().and_then(|traits| traits.get(&entry.path));
            let others = traits.into_iter().flat_map(|traits| &traits.other_names);
            std::iter::once(&entry.path).chain(others).map(move |path| (path.as_str(), entry))
        })
    }

    /// What it takes to do this part, or with `backwards` to undo it.
    pub fn transitions(&self, backwards: bool) -> Vec<Transition> {
        let moved_to: HashMap<&str, &Entry> =
            self.entries.iter().filter_map(|entry| Some((entry.from.as_deref()?, entry))).collect();
        let transition = |entry: &Entry| {
            let traits = self.traits_of(entry);
            let target = moved_to.get(entry.path.as_str()).copied();
            let is_displaced = entry.trashed || traits.replaced || entry.from.is_some() || target.is_some();
            if !backwards {
                return Transition {
                    path: entry.path.clone(),
                    before: entry.before.clone(),
                    after: entry.after.clone(),
                    from: entry.from.clone(),
                    is_new: is_displaced && entry.from.is_none(),
                    in_place: traits.in_place,
                    uncovered: traits.uncovered,
                    trashed: entry.trashed,
                    old_twin: entry.twin.clone(),
                    twin: traits.twin.or_else(|| entry.twin.clone().filter(|_| entry.before.is_none())),
                };
            }
            // The traits of the thing that comes back are noted where it went.
            let returning = match target {
                Some(target) => self.traits_of(target),
                None if is_displaced => Traits::default(),
                None => traits.clone(),
            };
            Transition {
                path: entry.path.clone(),
                before: entry.after.clone(),
                after: entry.before.clone(),
                from: target.map(|target| target.path.clone()),
                is_new: is_displaced && target.is_none(),
                in_place: returning.in_place,
                uncovered: returning.uncovered,
                trashed: traits.brought_in,
                old_twin: traits.twin,
                twin: entry.twin.clone(),
            }
        };
        self.entries.iter().map(transition).collect()
    }

    /// The paths that name this part to a person: a folder goes by what is in it, and a moved thing by its new path.
    pub fn named_paths(&self) -> impl Iterator<Item = &str> {
        let folders: HashSet<&str> =
            self.entries.iter().map(|entry| codedrop_files::path::parent(&entry.path)).collect();
        let sources: HashSet<&str> = self.entries.iter().filter_map(|entry| entry.from.as_deref()).collect();
        let is_implied = move |entry: &Entry| {
            folders.contains(entry.path.as_str()) || entry.after.is_none() && sources.contains(entry.path.as_str())
        };
        self.entries.iter().filter(move |entry| !is_implied(entry)).map(|entry| entry.path.as_str())
    }
}
