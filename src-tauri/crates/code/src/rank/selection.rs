//! Chooses the likeliest pieces that fit in a size, and outlines what is near them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::Ranking;
use super::passages::{ReadFile, Scored};
use crate::{Kind, Purpose};

/// What a passage's heading and fence take beside its path and its definition's name.
const FRAME_BYTES: usize = 44;
/// A longer piece is one line of data.
const MAX_QUOTED_BYTES: usize = 8 * 1024;
const MAX_OUTLINED_PER_FILE: usize = 8;

/// A setting named like a password, with a value that is no variable's.
static CREDENTIAL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        r#"(?i-u)(?:passw(?:or)?d|secret|token|(?:api|access|secret|private)[_-]?key)["']? *[:=>] *["']?\w[!-~]{3}"#,
    )
    .ok()
});

/// Consecutive lines of one file, counted from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Passage {
    pub path: String,
    pub first_line: usize,
    pub last_line: usize,
    /// The definition that it starts in the middle of.
    pub inside: Option<String>,
}

impl Ranking {
    /// Gives the passages that are most likely needed and fit in `bytes` with their headings. The best file comes
    /// first, and a file's passages are in the order of their lines.
    pub fn passages(&self, bytes: usize) -> Vec<Passage> {
        let chosen = self.choose(bytes);
        let mut by_file = BTreeMap::<usize, (f32, Vec<Passage>)>::new();
        for (at, scored) in self.pieces.iter().enumerate().filter(|(at, _)| chosen[*at]) {
            let (chance, passages) = by_file.entry(scored.file).or_default();
            *chance += scored.chance;
            match passages.last_mut() {
                Some(passage) if chosen[at - 1] => passage.last_line = *scored.piece.lines.end(),
                _ => passages.push(self.passage(scored)),
            }
        }
        let mut files: Vec<_> = by_file.into_values().collect();
        files.sort_by(|a, b| b.0.total_cmp(&a.0));
        files.into_iter().flat_map(|(_, passages)| passages).collect()
    }

    /// Lists, in at most `bytes`, the likeliest definitions that `quoted` does not hold: a line for each file, as
    /// `path: Cart.add 10-24, total 30-41`.
    pub fn outline(&self, quoted: &[Passage], bytes: usize) -> String {
        let mut order: Vec<_> = self.pieces.iter().collect();
        order.sort_by(|a, b| b.chance.total_cmp(&a.chance));
        let mut listed = BTreeMap::<usize, BTreeMap<usize, String>>::new();
        let mut room = bytes;
        for scored in order {
            let ReadFile { source, symbols, .. } = &self.files[scored.file];
            let Some(symbol) = scored.piece.owner.map(|at| &symbols[at]) else { continue };
            let holds_piece = |it: &Passage| {
                it.path == source.path && (it.first_line..=it.last_line).contains(scored.piece.lines.start())
            };
            let entries = listed.entry(scored.file).or_default();
            let is_full = entries.len() == MAX_OUTLINED_PER_FILE || entries.contains_key(&symbol.first_line);
            if is_full || symbol.kind == Kind::Module || quoted.iter().any(holds_piece) {
                continue;
            }
            let entry = format!("{} {}-{}", symbol.qualified(), symbol.first_line, symbol.last_line);
            let cost = entry.len() + 2 + if entries.is_empty() { source.path.len() + 1 } else { 0 };
            let Some(left) = room.checked_sub(cost) else { break };
            room = left;
            entries.insert(symbol.first_line, entry);
        }
        let line = |(file, entries): (usize, BTreeMap<usize, String>)| {
            format!("{}: {}\n", self.files[file].source.path, Vec::from_iter(entries.into_values()).join(", "))
        };
        listed.into_iter().filter(|(_, entries)| !entries.is_empty()).map(line).collect()
    }

    /// Takes pieces by their chance for each byte, and says of each piece whether it was taken.
    fn choose(&self, bytes: usize) -> Vec<bool> {
        let size = |it: &Scored| self.files[it.file].source.lines(it.piece.lines.clone()).len();
        let heading = |it: &Scored| {
            let Passage { path, inside, .. } = self.passage(it);
            FRAME_BYTES + path.len() + inside.map_or(0, |name| name.len() + 8)
        };
        let density = |it: &Scored| it.chance / (size(it) + FRAME_BYTES) as f32;
        let is_quotable = |it: &Scored| size(it) <= MAX_QUOTED_BYTES && !holds_credential(&self.files[it.file], it);
        let quotable = self.pieces.iter().enumerate().filter(|(_, it)| is_quotable(it));
        let mut order: Vec<_> = quotable.map(|(at, it)| (at, density(it))).collect();
        order.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut chosen = vec![false; self.pieces.len()];
        let mut used = 0;
        for (at, _) in order {
            let scored = &self.pieces[at];
            let joins = |near: usize| self.pieces.get(near).filter(|it| chosen[near] && it.file == scored.file);
            // A piece shares the heading of the one before it, and makes that of the one after it needless.
            let added = size(scored) + if at.checked_sub(1).and_then(joins).is_some() { 0 } else { heading(scored) };
            let total = used + added - joins(at + 1).map_or(0, heading);
            if total <= bytes {
                chosen[at] = true;
                used = total;
            }
        }
        chosen
    }

    fn passage(&self, Scored { file, piece, .. }: &Scored) -> Passage {
        let ReadFile { source, symbols, .. } = &self.files[*file];
        let first_line = *piece.lines.start();
        let around = piece.owner.map(|at| &symbols[at]).filter(|symbol| symbol.at.line < first_line);
        let inside = around.map(|symbol| symbol.qualified());
        Passage { path: source.path.clone(), first_line, last_line: *piece.lines.end(), inside }
    }
}

/// Whether a piece seems to hold a password or a key. Such a file is no secret by its name, so a model may ask for
/// it, but it should not leave the computer on a guess.
fn holds_credential(ReadFile { source, .. }: &ReadFile, scored: &Scored) -> bool {
    let text = source.lines(scored.piece.lines.clone());
    let is_settings = || Purpose::of(codedrop_files::path::name(&source.path)) == Purpose::Settings;
    text.contains("PRIVATE KEY-----") || is_settings() && CREDENTIAL.as_ref().is_some_and(|it| it.is_match(text))
}
