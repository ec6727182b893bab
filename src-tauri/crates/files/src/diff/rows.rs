//! From entries to the rows of a file list. A deleted or renamed folder is one row.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::hunks::{Side, Swaps, heading_of, hunks};
use super::{Action, FileDiff, Kind, LineKind, Undiffable};
use crate::text::{binary_kind, endings_label};
use crate::{Entry, MAX_EDITED_BYTES, Node, Root, path};

const MAX_CONTENTS: usize = 1000;
/// For a file that is shown whole, since it is new or deleted.
const MAX_WHOLE_BYTES: u64 = 8 << 20;
/// Once the rows hold this many lines, later files are listed without their diffs.
const MAX_LINES: usize = 300_000;

/// Gives the bytes that have this hash. They were, or are, at this path.
pub(super) type Load<'a> = &'a dyn Fn(&str, &str) -> Option<Arc<[u8]>>;

pub(super) struct Row {
    pub diff: FileDiff,
    /// The entries that it stands for; its own comes first.
    pub entries: Vec<usize>,
    pub split: Option<Split>,
}

/// What it takes to write only some of a file's hunks.
pub(super) struct Split {
    pub old: Arc<[u8]>,
    pub new: Arc<[u8]>,
    pub swaps: Vec<Swaps>,
}

/// The diffs of `entries`.
pub fn diffs(root: &Root, entries: &[Entry], load: Load<'_>) -> Vec<FileDiff> {
    rows(root, entries, load).into_iter().map(|row| FileDiff { divisible: false, ..row.diff }).collect()
}

/// One thing's way through a change: where and what it was, and where and what it is to be.
struct Passage<'a> {
    old: Option<(&'a str, &'a Node)>,
    new: Option<(&'a str, &'a Node)>,
    /// The entries that tell of it; its own comes first.
    entries: Vec<usize>,
}

impl<'a> Passage<'a> {
    fn path(&self) -> &'a str {
        self.new.or(self.old).map_or("", |(path, _)| path)
    }

    fn nodes(&self) -> [Option<&'a Node>; 2] {
        [self.old, self.new].map(|end| end.map(|(_, node)| node))
    }

    /// Whether it does nothing but go where its `folder` goes.
    fn is_carried_by(&self, folder: &Self) -> bool {
        match (self.old, self.new, folder.old, folder.new) {
            (Some(_), None, _, None) => true,
            (Some((from, before)), Some((to, after)), Some((folder_from, _)), Some((folder_to, _))) => {
                folder_from != folder_to && from == path::join(folder_from, path::name(to)) && before == after
            }
            _ => false,
        }
    }
}

/// A path that is vacated and filled again, or that a move overwrites, takes part in two passages.
fn passages(entries: &[Entry]) -> Vec<Passage<'_>> {
    let index: HashMap<&str, usize> = entries.iter().enumerate().map(|(at, entry)| (entry.path.as_str(), at)).collect();
    let source = |entry: &Entry| index.get(entry.from.as_deref()?).copied();
    let sources: HashSet<usize> = entries.iter().filter_map(source).collect();
    let before = |at: usize| Some((entries[at].path.as_str(), entries[at].before.as_ref()?));
    let mut passages = Vec::new();
    for (at, entry) in entries.iter().enumerate() {
        let mut old = before(at).filter(|_| !sources.contains(&at));
        let new = entry.after.as_ref().map(|node| (entry.path.as_str(), node));
        if let Some(source) = source(entry) {
            if old.is_some() {
                passages.push(Passage { old, new: None, entries: vec![at] });
            }
            old = before(source);
        }
        if old.or(new).is_some() {
            passages.push(Passage { old, new, entries: std::iter::once(at).chain(source(entry)).collect() });
        }
    }
    passages
}

pub(super) fn rows(root: &Root, entries: &[Entry], load: Load<'_>) -> Vec<Row> {
    let passages = passages(entries);
    let filled: HashSet<&str> =
        entries.iter().filter(|entry| entry.after.is_some()).map(|entry| path::parent(&entry.path)).collect();
    let mut rows = Vec::<Row>::new();
    // Each passage with its row, by its path and by whether anything is left of it.
    let mut placed: HashMap<(&str, bool), (&Passage<'_>, usize)> = HashMap::new();
    let mut lines = 0;
    for passage in &passages {
        let path = passage.path();
        let remains = passage.new.is_some();
        let is_new_folder = matches!(passage.nodes(), [None, Some(Node::Folder { .. })]);
        let folder = placed.get(&(path::parent(path), remains)).filter(|(folder, _)| passage.is_carried_by(folder));
        if let Some(&(_, at)) = folder {
            let row = &mut rows[at];
            row.entries.extend(&passage.entries);
            row.diff.contents_count += 1;
            if row.diff.contents_count <= MAX_CONTENTS {
                row.diff.contents.push(path.to_owned());
            }
            placed.insert((path, remains), (passage, at));
        } else if !(is_new_folder && filled.contains(path)) {
            let mut row = Row { diff: heading(passage, rows.len()), entries: passage.entries.clone(), split: None };
            add_hunks(root, &mut row, passage, (lines < MAX_LINES).then_some(load));
            lines += row.diff.hunks.iter().map(|hunk| hunk.lines.len()).sum::<usize>();
            placed.insert((path, remains), (passage, rows.len()));
            rows.push(row);
        }
    }
    rows
}

fn heading(passage: &Passage<'_>, group: usize) -> FileDiff {
    let [before, after] = passage.nodes();
    let from = passage.old.map(|(path, _)| path).filter(|from| *from != passage.path());
    let action = match (before, after) {
        _ if from.is_some() => Action::Rename,
        (None, _) => Action::Create,
        (_, None) => Action::Delete,
        _ => Action::Modify,
    };
    let modes = before.and_then(Node::mode).zip(after.and_then(Node::mode)).filter(|(old, new)| old != new);
    let target = |node: &Node| if let Node::Link { target } = node { Some(target.clone()) } else { None };
    FileDiff {
        path: passage.path().to_owned(),
        from: from.map(String::from),
        action,
        kind: after.or(before).map_or(Kind::File, Node::kind),
        added: 0,
        removed: 0,
        old_size: before.and_then(Node::size),
        new_size: after.and_then(Node::size),
        encoding: None,
        line_ending: None,
        modes: modes.map(|(old, new)| (format!("{old:o}"), format!("{new:o}"))),
        link_target: after.or(before).and_then(target),
        undiffable: None,
        contents: Vec::new(),
        contents_count: 0,
        group,
        divisible: false,
        hunks: Vec::new(),
        headings: Vec::new(),
    }
}

fn add_hunks(root: &Root, row: &mut Row, passage: &Passage<'_>, load: Option<Load<'_>>) {
    let diff = &mut row.diff;
    let hashes = passage.nodes().map(|node| node.and_then(Node::hash));
    if hashes[0] == hashes[1] {
        return;
    }
    let both = hashes.iter().all(Option::is_some);
    let limit = if both { MAX_EDITED_BYTES + MAX_WHOLE_BYTES } else { MAX_WHOLE_BYTES };
    let Some(load) = load.filter(|_| diff.old_size.max(diff.new_size) <= Some(limit)) else {
        diff.undiffable = Some(Undiffable::TooLarge);
        return;
    };
    let new_path = passage.path();
    let old_path = passage.old.map_or(new_path, |(path, _)| path);
    let bytes = |hash: Option<&str>, path: &str| hash.map_or_else(|| Some(Arc::from([])), |hash| load(hash, path));
    let (Some(before), Some(after)) = (bytes(hashes[0], old_path), bytes(hashes[1], new_path)) else {
        diff.undiffable = Some(Undiffable::BackupMissing);
        return;
    };
    if binary_kind(&before).or(binary_kind(&after)).is_some() {
        diff.undiffable = Some(Undiffable::Binary);
        return;
    }
    let formats = [root.format_of(old_path, &before), root.format_of(new_path, &after)];
    let shows_bom = both && formats[0].bom != formats[1].bom;
    let sides = [Side::new(&before, formats[0], shows_bom), Side::new(&after, formats[1], shows_bom)];
    let (hunks, swaps) = hunks(&sides[0], &sides[1]);
    let shown = usize::from(hashes[1].is_some());
    let count = |kind| hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.kind == kind).count();
    diff.added = count(LineKind::Add);
    diff.removed = count(LineKind::Remove);
    diff.encoding = formats[shown].label();
    diff.line_ending = endings_label(&sides[shown].lines);
    diff.divisible = both && formats[0].is_wide() == formats[1].is_wide() && !shows_bom;
    diff.headings = hunks.iter().map(|hunk| heading_of(hunk, &sides[0], &sides[1])).collect();
    diff.hunks = hunks;
    drop(sides);
    row.split = diff.divisible.then_some(Split { old: before, new: after, swaps });
}
