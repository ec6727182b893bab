//! Who else has changed a task's files since it began.

use std::collections::{BTreeMap, HashSet};

use codedrop_files::Node;

use super::OtherWork;
use super::contents::Contents;
use crate::records::Record;
use crate::{ChangeSummary, History, Result, to_json};

/// What happened to one path since the task first changed it.
struct Trail {
    /// What the last recorded change left there.
    left: Option<Node>,
    edits: Vec<Edit>,
}

struct Edit {
    /// `None` if it was made outside CodeDrop.
    change: Option<ChangeSummary>,
    before: Option<Node>,
    after: Option<Node>,
}

impl Trail {
    /// Moves on to `node`. One conversation's edits in a row count as one.
    fn advance(&mut self, node: &Option<Node>, change: Option<&ChangeSummary>) {
        if Node::alike(self.left.as_ref(), node.as_ref()) {
            return;
        }
        let before = std::mem::replace(&mut self.left, node.clone());
        let author = |change: Option<&ChangeSummary>| change.map(|change| change.conversation.clone());
        match self.edits.last_mut() {
            Some(last) if last.after == before && author(last.change.as_ref()) == author(change) => {
                last.after.clone_from(node);
            }
            _ => self.edits.push(Edit { change: change.cloned(), before, after: node.clone() }),
        }
    }
}

impl History<'_> {
    /// The edits to the paths of `now` that are not among a task's `own`, each with the change that made it, if one did.
    pub(super) fn other_work(
        &self,
        own: &[Record],
        now: &BTreeMap<String, Option<Node>>,
        contents: &Contents<'_>,
    ) -> Result<Vec<OtherWork<Option<ChangeSummary>>>> {
        let Some(first) = own.first().filter(|_| !now.is_empty()) else { return Ok(Vec::new()) };
        let touching = "undoable AND undone IS NULL AND id IN (SELECT change FROM versions WHERE project = ?1
                        AND path IN (SELECT value FROM json_each(?2)) AND change >= ?3) ORDER BY id";
        let records = self.records(touching, &[&to_json(&Vec::from_iter(now.keys()))?, &first.id])?;
        let own: HashSet<_> = own.iter().map(|record| record.id).collect();
        let mut trails: BTreeMap<&str, Trail> = BTreeMap::new();
        for record in &records {
            let summary = record.summary();
            for entry in record.entries().filter(|entry| now.contains_key(&entry.path)) {
                if let Some(trail) = trails.get_mut(entry.path.as_str()) {
                    trail.advance(&entry.before, None);
                }
                if own.contains(&record.id) {
                    let trail = trails.entry(&entry.path).or_insert(Trail { left: None, edits: Vec::new() });
                    trail.left.clone_from(&entry.after);
                } else if let Some(trail) = trails.get_mut(entry.path.as_str()) {
                    trail.advance(&entry.after, Some(&summary));
                }
            }
        }
        let mut work = Vec::new();
        for (path, mut trail) in trails {
            trail.advance(&now[path], None);
            for Edit { change, before, after } in trail.edits {
                let diff = contents.diff(path, before.as_ref(), after.as_ref());
                work.extend(diff.map(|diff| OtherWork { by: change, diff }));
            }
        }
        Ok(work)
    }
}
