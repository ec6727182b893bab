//! From entries to the rows of a file list. A deleted or renamed folder is one row.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::hunks::{Side, Swaps, hunks};
use super::{Action, FileDiff, Kind, LineKind, Undiffable};
use crate::text::{binary_kind, endings_label};
use crate::{Entry, MOST_EDITED_BYTES, Node, Root, path};

const MOST_CONTENTS: usize = 1000;
/// For a file that is shown whole, since it is new or deleted.
const MOST_WHOLE_BYTES: u64 = 8 << 20;
/// Once the rows hold this many lines, later files are listed without their diffs.
const MOST_LINES: usize = 300_000;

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

pub(super) fn rows(root: &Root, entries: &[Entry], load: Load<'_>) -> Vec<Row> {
    let index: HashMap<&str, usize> = entries.iter().enumerate().map(|(at, entry)| (entry.path.as_str(), at)).collect();
    let source = |entry: &Entry| index.get(entry.from.as_deref()?).copied();
    let sources: HashSet<usize> = entries.iter().filter_map(source).collect();
    let filled: HashSet<&str> =
        entries.iter().filter(|entry| entry.after.is_some()).map(|entry| path::parent(&entry.path)).collect();
    let (mut rows, mut row_of, mut lines) = (Vec::<Row>::new(), HashMap::new(), 0);
    for (at, entry) in entries.iter().enumerate().filter(|(at, _)| !sources.contains(at)) {
        let old = source(entry).map_or(entry, |source| &entries[source]);
        let parent = index.get(path::parent(&entry.path)).map(|parent| &entries[*parent]);
        let carried = parent.is_some_and(|parent| match (&entry.from, &parent.from) {
            (Some(from), Some(folder)) => {
                *from == path::join(folder, path::name(&entry.path)) && old.before == entry.after
            }
            _ => entry.after.is_none() && parent.after.is_none(),
        });
        let own = std::iter::once(at).chain(source(entry));
        if let Some(&folder) = row_of.get(path::parent(&entry.path)).filter(|_| carried) {
            let row: &mut Row = &mut rows[folder];
            row.entries.extend(own);
            row.diff.contents_count += 1;
            row.diff.contents.extend((row.diff.contents_count <= MOST_CONTENTS).then(|| entry.path.clone()));
            row_of.insert(entry.path.as_str(), folder);
        } else if !(old.before.is_none()
            && matches!(entry.after, Some(Node::Folder { .. }))
            && filled.contains(entry.path.as_str()))
        {
            let mut row = Row { diff: heading(entry, old, rows.len()), entries: own.collect(), split: None };
            add_hunks(root, &mut row, (old, entry), (lines < MOST_LINES).then_some(load));
            lines += row.diff.hunks.iter().map(|hunk| hunk.lines.len()).sum::<usize>();
            row_of.insert(entry.path.as_str(), rows.len());
            rows.push(row);
        }
    }
    rows
}

fn heading(entry: &Entry, old: &Entry, group: usize) -> FileDiff {
    let (before, after) = (old.before.as_ref(), entry.after.as_ref());
    let action = match (before, after) {
        _ if old.path != entry.path => Action::Rename,
        (None, _) => Action::Create,
        (_, None) => Action::Delete,
        _ => Action::Modify,
    };
    let modes = before.and_then(Node::mode).zip(after.and_then(Node::mode)).filter(|(old, new)| old != new);
    let target = |node: &Node| if let Node::Link { target } = node { Some(target.clone()) } else { None };
    FileDiff {
        path: entry.path.clone(),
        from: (action == Action::Rename).then(|| old.path.clone()),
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
    }
}

fn add_hunks(root: &Root, row: &mut Row, (old, new): (&Entry, &Entry), load: Option<Load<'_>>) {
    let diff = &mut row.diff;
    let hashes = [old.before.as_ref(), new.after.as_ref()].map(|node| node.and_then(Node::hash));
    if hashes[0] == hashes[1] {
        return;
    }
    let both = hashes.iter().all(Option::is_some);
    let most = if both { MOST_EDITED_BYTES + MOST_WHOLE_BYTES } else { MOST_WHOLE_BYTES };
    let Some(load) = load.filter(|_| diff.old_size.max(diff.new_size) <= Some(most)) else {
        diff.undiffable = Some(Undiffable::TooLarge);
        return;
    };
    let bytes = |hash: Option<&str>, path: &str| hash.map_or_else(|| Some(Arc::from([])), |hash| load(hash, path));
    let (Some(before), Some(after)) = (bytes(hashes[0], &old.path), bytes(hashes[1], &new.path)) else {
        diff.undiffable = Some(Undiffable::BackupMissing);
        return;
    };
    if binary_kind(&before).or(binary_kind(&after)).is_some() {
        diff.undiffable = Some(Undiffable::Binary);
        return;
    }
    let formats = [root.format_of(&old.path, &before), root.format_of(&new.path, &after)];
    let shows_bom = both && formats[0].bom != formats[1].bom;
    let sides = [Side::new(&before, formats[0], shows_bom), Side::new(&after, formats[1], shows_bom)];
    let (hunks, swaps) = hunks(&sides[0], &sides[1]);
    let shown = usize::from(hashes[1].is_some());
    let count = |kind| hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.kind == kind).count();
    (diff.added, diff.removed) = (count(LineKind::Add), count(LineKind::Remove));
    (diff.encoding, diff.line_ending) = (formats[shown].label(), endings_label(&sides[shown].lines));
    diff.divisible = both && formats[0].is_wide() == formats[1].is_wide() && !shows_bom;
    diff.hunks = hunks;
    drop(sides);
    row.split = diff.divisible.then_some(Split { old: before, new: after, swaps });
}
