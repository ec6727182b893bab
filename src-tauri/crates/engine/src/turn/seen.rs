//! What a conversation knows of each file, so that an overwrite never loses what the model was not shown.

use std::collections::HashMap;

use codedrop_files::{Excerpt, Hash};

use crate::store::{Queried, Seen, ShownLines, Tables};

/// What one turn or request read and wrote, by path and in order.
///
/// It is stored once the message is known, since fitting that to the chat may cut a read short.
#[derive(Default)]
pub(crate) struct SeenLog(HashMap<String, Vec<Sight>>);

pub(super) enum Sight {
    Read(Excerpt),
    /// The model changed a part, which shows it nothing of the rest.
    Edited {
        before: Hash,
        after: Hash,
    },
    /// The file was written whole, moved or removed.
    Replaced(Option<Seen>),
}

impl SeenLog {
    pub fn add_reads(&mut self, reads: impl IntoIterator<Item = (String, Excerpt)>) {
        for (path, excerpt) in reads {
            self.add(path, Sight::Read(excerpt));
        }
    }

    pub(super) fn add(&mut self, path: String, sight: Sight) {
        self.0.entry(path).or_default().push(sight);
    }

    /// What is known of `path` after this log, if all that it read reaches the model.
    pub(super) fn known(&self, tables: &Tables<'_>, conversation: &str, path: &str) -> Queried<Option<Seen>> {
        Ok(self.replay(path, tables.seen(conversation, path)?, None))
    }

    /// With a `message`, only the lines in it count as read.
    pub fn store(&self, tables: &Tables<'_>, conversation: &str, message: Option<&str>) -> Queried<()> {
        for path in self.0.keys() {
            let stored = tables.seen(conversation, path)?;
            let known = self.replay(path, stored.clone(), message);
            if known != stored {
                tables.set_seen(conversation, path, known.as_ref())?;
            }
        }
        Ok(())
    }

    fn replay(&self, path: &str, stored: Option<Seen>, message: Option<&str>) -> Option<Seen> {
        self.0.get(path).into_iter().flatten().fold(stored, |seen, sight| sight.after(seen, message))
    }
}

impl Sight {
    pub fn after(&self, seen: Option<Seen>, message: Option<&str>) -> Option<Seen> {
        match self {
            Self::Replaced(now) => now.clone(),
            Self::Edited { before, after } => {
                let lines = match seen {
                    None => ShownLines::Unread,
                    // Somebody else has changed it, and the model still has not seen how.
                    Some(stale) if stale.hash != *before => return Some(stale),
                    // The edit has moved the lines that it knew.
                    Some(Seen { lines: ShownLines::Runs(_), .. }) => ShownLines::Runs(Vec::new()),
                    Some(Seen { lines, .. }) => lines,
                };
                Some(Seen { hash: after.clone(), lines })
            }
            Self::Read(excerpt) => {
                let hash = excerpt.hash.clone()?;
                let mut runs = match seen.filter(|seen| seen.hash == hash).map(|seen| seen.lines) {
                    Some(ShownLines::All) => return Some(Seen { hash, lines: ShownLines::All }),
                    Some(ShownLines::Runs(runs)) => runs,
                    Some(ShownLines::Unread) | None => Vec::new(),
                };
                let count = lines_shown(excerpt, message);
                if count > 0 {
                    runs.push((excerpt.first, excerpt.first + count - 1));
                }
                let runs = joined(runs);
                let is_whole = excerpt.total.is_some_and(|total| total == 0 || runs == [(1, total)]);
                Some(Seen { hash, lines: if is_whole { ShownLines::All } else { ShownLines::Runs(runs) } })
            }
        }
    }
}

/// How many of the excerpt's lines, from its first on, reach the model whole.
fn lines_shown(excerpt: &Excerpt, message: Option<&str>) -> u64 {
    let text = excerpt.text.as_str();
    let ends_whole = text.ends_with('\n') || !excerpt.cut;
    if ends_whole && message.is_none_or(|message| message.contains(text)) {
        return excerpt.count;
    }
    let line_ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at + 1).collect();
    line_ends.partition_point(|end| message.is_none_or(|message| message.contains(&text[..*end]))) as u64
}

fn joined(mut runs: Vec<(u64, u64)>) -> Vec<(u64, u64)> {
    runs.sort_unstable();
    let mut joined: Vec<(u64, u64)> = Vec::new();
    for (first, last) in runs {
        match joined.last_mut() {
            Some((_, end)) if first <= *end + 1 => *end = last.max(*end),
            _ => joined.push((first, last)),
        }
    }
    joined
}

/// The numbers of the lines of `old` that lie outside `runs` and that `new` lacks. Blank lines count for nothing.
pub(super) fn unseen_lines_lost(old: &str, new: &str, runs: &[(u64, u64)]) -> Vec<u64> {
    let mut kept: HashMap<&str, usize> = HashMap::new();
    for line in new.lines() {
        *kept.entry(line.trim()).or_default() += 1;
    }
    let is_shown = |number: u64| runs.iter().any(|(first, last)| (*first..=*last).contains(&number));
    let mut lost = Vec::new();
    for (number, line) in (1..).zip(old.lines()).filter(|(number, line)| !line.trim().is_empty() && !is_shown(*number))
    {
        match kept.get_mut(line.trim()) {
            Some(count @ 1..) => *count -= 1,
            _ => lost.push(number),
        }
    }
    lost
}
