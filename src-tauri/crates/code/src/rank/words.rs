//! The terms of every text file, kept in step with the disk. It needs no grammar, so it is quick to build.

use std::sync::atomic::{AtomicUsize, Ordering};

use codedrop_files::{Root, Stat, decode, is_binary};
use foldhash::HashMap;
use rayon::prelude::*;

use super::request::Request;
use super::terms::{self, SPARE_BITS, Term, Word, for_each_word};
use crate::Stopped;
use crate::index::{is_minified, settled};

/// At four bytes each, this bounds the memory.
const MAX_TERMS: usize = 90_000_000;
const MAX_HEAD_BYTES: usize = 160;

/// One file's terms.
#[derive(Default)]
pub(super) struct FileWords {
    pub path: String,
    /// `None` while the same times could hide a change.
    pub stat: Option<Stat>,
    /// The number of its words, plus 1. It is 0 if the file is empty or not text.
    pub length: u32,
    /// Each term once, with its count in the spare bits, as little-endian bytes. Empty if the file is not text.
    pub terms: Vec<[u8; 4]>,
}

/// The outcome of [`refresh`].
pub(super) struct Refreshed {
    /// In the order of their paths.
    pub files: Vec<FileWords>,
    pub bytes_read: u64,
    /// Some files were read, and some are left for the next time.
    pub is_partial: bool,
}

/// Gives the words of the `wanted` files: from `known` if they are unchanged, and otherwise read in the order given,
/// until it is stopped or full.
pub(super) fn refresh(
    root: &Root,
    wanted: Vec<(String, Stat)>,
    known: Vec<FileWords>,
    stopped: Stopped<'_>,
) -> Refreshed {
    let mut known: HashMap<_, _> = known.into_iter().map(|file| (file.path.clone(), file)).collect();
    let mut files = Vec::new();
    let mut stale = Vec::new();
    for (path, stat) in wanted {
        match known.remove(&path) {
            Some(file) if file.stat == Some(stat) => files.push(file),
            _ => stale.push((path, stat)),
        }
    }
    drop(known);
    let held = AtomicUsize::new(files.iter().map(|file| file.terms.len()).sum());
    let stale_count = stale.len();
    let pending = stale.into_iter().take_while(|_| held.load(Ordering::Relaxed) < MAX_TERMS && !stopped());
    let read = pending.par_bridge().map(|(path, stat)| {
        let file = FileWords::read(root, path, stat);
        held.fetch_add(file.terms.len(), Ordering::Relaxed);
        (file, stat.size)
    });
    let (fresh, sizes): (Vec<_>, Vec<_>) = read.unzip();
    files.extend(fresh);
    files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Refreshed { files, bytes_read: sizes.iter().sum(), is_partial: (1..stale_count).contains(&sizes.len()) }
}

impl FileWords {
    fn read(root: &Root, path: String, stat: Stat) -> Self {
        // A file that is locked, or has grown since `stat`, is tried again the next time.
        let Ok(bytes) = root.bytes(&path, stat.size) else { return Self { path, ..Self::default() } };
        let mut file = Self { path, stat: settled(stat), ..Self::default() };
        let text = if is_binary(&bytes) { String::new() } else { decode(&bytes, None) };
        if text.trim().is_empty() || is_minified(&text) {
            return file;
        }
        file.length = 1;
        let mut counts = HashMap::<Term, u32>::default();
        counts.reserve((text.len() / 32).min(4096));
        let mut keyword_end = None;
        for_each_word(&text, |word| {
            file.length += 1;
            let follows_keyword = keyword_end.is_some_and(|end| end + 1 == word.offset);
            let is_defined = follows_keyword || heads_function(&text, word);
            for term in word.terms().chain(is_defined.then(|| terms::defined(word.whole))) {
                *counts.entry(term).or_default() += 1;
            }
            keyword_end = defines(word.text).then_some(word.offset + word.text.len());
        });
        file.terms = counts.into_iter().map(|(term, count)| (term | packed(count)).to_le_bytes()).collect();
        file
    }

    /// Gives the request's terms that the file has: the place of each in the request, and about how often it occurs.
    pub fn matches(&self, request: &Request) -> Vec<(usize, f32)> {
        let entries = self.terms.iter().map(|bytes| u32::from_le_bytes(*bytes));
        let mut found: Vec<_> = entries
            .filter_map(|entry| Some((request.place(entry & !SPARE_BITS)?, unpacked(entry & SPARE_BITS))))
            .collect();
        // Sums of floats depend on their order, and the same request must give the same message.
        found.sort_unstable_by_key(|(place, _)| *place);
        found
    }
}

fn defines(word: &str) -> bool {
    matches!(word, "def" | "class" | "fn" | "func" | "fun" | "function" | "interface" | "enum" | "trait" | "type")
}

/// Whether `word` seems to name a function that has no keyword before it, as in C, Java or a Go method.
fn heads_function(text: &str, word: &Word<'_>) -> bool {
    let (before, rest) = text.as_bytes().split_at(word.offset);
    if rest.get(word.text.len()) != Some(&b'(') {
        return false;
    }
    let is_newline = |byte: &u8| *byte == b'\n';
    let start = before[before.len().saturating_sub(MAX_HEAD_BYTES)..].rsplit(is_newline).next().unwrap_or_default();
    let end = rest[..rest.len().min(MAX_HEAD_BYTES)].split(is_newline).next().unwrap_or_default();
    let is_outermost = start.first().is_some_and(u8::is_ascii_alphabetic);
    let is_member =
        ["public ", "private ", "protected "].iter().any(|it| start.trim_ascii_start().starts_with(it.as_bytes()));
    (is_outermost || is_member) && !start.contains(&b'=') && !end.trim_ascii_end().ends_with(b";")
}

/// Counts up to 8 are exact, and each step after that doubles.
fn packed(count: u32) -> u32 {
    if count <= 8 { count } else { (count.ilog2() + 5).min(SPARE_BITS) }
}

fn unpacked(bits: u32) -> f32 {
    (if bits <= 8 { bits } else { 3 << (bits - 6) }) as f32
}
