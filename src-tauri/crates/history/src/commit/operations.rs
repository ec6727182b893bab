//! From entries to the single operations that the file system performs, in an order that works.

use std::collections::{HashMap, HashSet};

use codedrop_files::{Entry, Kind, Node};
use serde::{Deserialize, Serialize};

/// `path` goes from `old` to `new`. Where both are there, they are of one kind.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Operation {
    pub path: String,
    pub old: Option<Node>,
    pub new: Option<Node>,
    /// Set for a move: `old`, which is also `new`, comes from there, and `path` is free.
    pub from: Option<String>,
    /// A file that is joined to this one by a hard link, whenever their contents agree.
    pub twin: Option<String>,
}

impl Operation {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.path.as_str()).chain(self.from.as_deref())
    }

    pub fn inverse(&self) -> Self {
        match &self.from {
            Some(from) => Self { path: from.clone(), from: Some(self.path.clone()), ..self.clone() },
            None => Self { old: self.new.clone(), new: self.old.clone(), ..self.clone() },
        }
    }
}

/// `entries` are in the order of their paths.
pub(crate) fn operations(entries: &[Entry]) -> Vec<Operation> {
    let kind = |node: &Option<Node>| node.as_ref().map(Node::kind);
    let is_leaf = |node: &Option<Node>| matches!(kind(node), Some(Kind::File | Kind::Link));
    let vacated: HashMap<&str, &Entry> =
        entries.iter().filter(|entry| entry.after.is_none()).map(|entry| (entry.path.as_str(), entry)).collect();
    let source = |entry: &Entry| {
        let source = vacated.get(entry.from.as_deref()?).copied();
        source.filter(|source| {
            entry.before.is_none() && is_leaf(&entry.after) && kind(&source.before) == kind(&entry.after)
        })
    };
    let moved: HashSet<&str> = entries.iter().filter_map(source).map(|source| source.path.as_str()).collect();
    let [mut unlinks, mut mkdirs, mut moves, mut rmdirs, mut writes, mut modes] = [const { Vec::new() }; 6];
    for entry in entries.iter().filter(|entry| !moved.contains(entry.path.as_str())) {
        let operation =
            |old, new| Operation { path: entry.path.clone(), old, new, from: None, twin: entry.twin.clone() };
        let mut current = entry.before.clone();
        if let Some(source) = source(entry) {
            current.clone_from(&source.before);
            moves.push(Operation { from: Some(source.path.clone()), ..operation(current.clone(), current.clone()) });
        }
        let stays =
            kind(&current) == kind(&entry.after) && (kind(&current) != Some(Kind::Link) || current == entry.after);
        if current.is_some() && !stays {
            let list = if is_leaf(&current) && source(entry).is_none() {
                &mut unlinks
            } else if is_leaf(&current) {
                &mut writes
            } else {
                &mut rmdirs
            };
            list.push(operation(current.take(), None));
        }
        if let Some(Node::Folder { mode }) = entry.after {
            // A folder takes its own mode last, since that may forbid filling it.
            if current.is_none() {
                current = Some(Node::Folder { mode: mode | 0o700 });
                mkdirs.push(operation(None, current.clone()));
            }
            modes.extend((current != entry.after).then(|| operation(current, entry.after.clone())));
        } else if current != entry.after {
            writes.push(operation(current, entry.after.clone()));
        }
    }
    rmdirs.reverse();
    modes.reverse();
    [unlinks, mkdirs, moves, rmdirs, writes, modes].concat()
}
