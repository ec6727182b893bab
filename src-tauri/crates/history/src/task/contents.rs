//! The versions of files that a task's diff and its take-back work with: stored, on the disk, or merged in memory.

use std::collections::HashMap;
use std::sync::Arc;

use codedrop_files::{ChangeSet, Content, Declined, Entry, FileDiff, Hash, MAX_MERGED_BYTES, Node, Review, hash_of};

use crate::History;
use crate::part::known_hash;

pub(super) struct Contents<'a> {
    history: &'a History<'a>,
    /// Those that the backups may lack.
    known: ChangeSet,
}

impl<'a> Contents<'a> {
    pub fn new(history: &'a History<'a>) -> Self {
        Self { history, known: ChangeSet::default() }
    }

    pub fn all(&self) -> &HashMap<Hash, Content> {
        &self.known.contents
    }

    /// Notes that the project has the contents of `node` at `path`.
    pub fn note_on_disk(&mut self, path: &str, node: &Node) {
        if let Some(hash) = known_hash(Some(node)) {
            self.known.contents.entry(hash.into()).or_insert_with(|| Content::Project(path.into()));
        }
    }

    fn source(&self, hash: &str) -> Content {
        self.all().get(hash).cloned().unwrap_or_else(|| Content::Stored(self.history.backups().path(hash)))
    }

    fn load(&self, node: &Node) -> Option<Arc<[u8]>> {
        let hash = known_hash(Some(node)).filter(|_| node.size() <= Some(MAX_MERGED_BYTES))?;
        let bytes = match self.source(hash) {
            Content::Bytes(bytes) => return Some(bytes),
            Content::Project(path) => self.history.root.bytes(&path, MAX_MERGED_BYTES).ok()?,
            Content::Stored(file) => std::fs::read(file).ok()?,
        };
        (hash_of(&bytes) == hash).then(|| bytes.into())
    }

    /// `ours` with the edits from `base` to `theirs`: first with our side of each overlap, and then with theirs.
    ///
    /// Only the contents of the results count, and not their modes. `None` if these cannot be merged.
    pub fn merge(&mut self, path: &str, base: &Node, ours: &Node, theirs: &Node) -> Option<(Node, Node)> {
        let alike = |a, b| Node::alike(Some(a), Some(b));
        if alike(base, ours) {
            return Some((theirs.clone(), theirs.clone()));
        } else if ours.kind() == theirs.kind() && (alike(base, theirs) || alike(ours, theirs)) {
            return Some((ours.clone(), ours.clone()));
        }
        let merged =
            codedrop_files::merge(self.history.root, path, &self.load(base)?, &self.load(ours)?, &self.load(theirs)?)?;
        let mode = ours.mode()?;
        Some((self.known.file(merged.ours, mode), self.known.file(merged.theirs, mode)))
    }

    fn review(&self, entries: Vec<Entry>) -> Review {
        let nodes = entries.iter().flat_map(|entry| [&entry.before, &entry.after]);
        let hashes = nodes.filter_map(|node| known_hash(node.as_ref()));
        let contents = hashes.map(|hash| (hash.to_owned(), self.source(hash))).collect();
        Review::new(self.history.root, ChangeSet { entries, contents, ..ChangeSet::default() })
    }

    pub fn diffs(&self, entries: Vec<Entry>) -> Vec<FileDiff> {
        self.review(entries).files().cloned().collect()
    }

    /// The diff of one path. `None` if there is nothing on either side.
    pub fn diff(&self, path: &str, before: Option<&Node>, after: Option<&Node>) -> Option<FileDiff> {
        self.diffs(vec![entry(path, before, after)]).pop()
    }

    /// The file `new`, with `hunks` of its diff left as they are in `old`. `None` if it has no such hunks.
    pub fn without_hunks(&mut self, path: &str, old: &Node, new: &Node, hunks: &[usize]) -> Option<Node> {
        let old = old.clone().with_mode(new.mode()?);
        let review = self.review(vec![entry(path, Some(&old), Some(new))]);
        review.files().next().filter(|diff| diff.divisible && hunks.iter().all(|hunk| *hunk < diff.hunks.len()))?;
        let declined = Declined { hunks: hunks.iter().map(|hunk| (0, *hunk)).collect(), ..Declined::default() };
        let ChangeSet { mut entries, mut contents, .. } = review.approved(&declined);
        let Some(node) = entries.pop().and_then(|entry| entry.after) else { return Some(old) };
        self.known.contents.extend(contents.remove_entry(node.hash()?));
        Some(node)
    }
}

fn entry(path: &str, before: Option<&Node>, after: Option<&Node>) -> Entry {
    Entry { path: path.into(), before: before.cloned(), after: after.cloned(), ..Entry::default() }
}
