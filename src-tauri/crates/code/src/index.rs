//! The symbols of every source file, kept in step with the disk.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use codedrop_files::{Hash, Root, Stat, Walker, hash_of};
use rayon::prelude::*;

use crate::{Kind, Language, MAX_SOURCE_BYTES, Source, Stopped, Symbol, outline};

const MAX_FILES: usize = 200_000;
/// The coarsest clock of a file system. A file this young can change again and keep its times.
const CLOCK_STEP: Duration = Duration::from_secs(2);
/// Text with lines this long on average is minified.
const MAX_AVERAGE_LINE_BYTES: usize = 1000;

/// The symbols of every file that has a grammar. It holds files that may not be shown, so the caller filters each
/// answer, and it is only as current as the last [`Index::refresh`].
#[derive(Default)]
pub struct Index {
    files: HashMap<String, Indexed>,
}

/// One source file.
pub struct Indexed {
    pub symbols: Vec<Symbol>,
    /// It is too large, minified or unreadable.
    pub skipped: bool,
    /// The key of each symbol, in the same order.
    keys: Vec<Key>,
    hash: Option<Hash>,
    /// `None` while the same times could hide a change.
    stat: Option<Stat>,
}

/// A symbol and its file.
#[derive(Debug, Clone, Copy)]
pub struct Definition<'a> {
    pub path: &'a str,
    pub symbol: &'a Symbol,
}

/// A name without case and separators, so that `get_user` finds `getUser`.
struct Key {
    text: String,
    /// A bit for each of its bytes, which rules out most names at a glance.
    bytes: u64,
}

impl Key {
    fn of(name: &str) -> Self {
        let text = name.to_lowercase().replace(['_', '-', ' ', '*'], "");
        Self { bytes: text.bytes().fold(0, |bits, byte| bits | 1 << (byte % 64)), text }
    }
}

/// The project's files that `wanted` holds for, except ignored ones and links.
pub(crate) fn sweep(root: &Root, wanted: impl Fn(&str) -> bool) -> Vec<(String, Stat)> {
    let files = Walker::new(root).with_stats().walk("").into_iter();
    let files = files.filter(|found| found.kind == codedrop_files::Kind::File && !found.ignored && wanted(&found.path));
    files.filter_map(|found| Some((found.path, found.stat?))).take(MAX_FILES).collect()
}

/// `stat`, unless the file is too young for it to prove anything.
pub(crate) fn settled(stat: Stat) -> Option<Stat> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i64;
    (now.abs_diff(stat.times.1) > CLOCK_STEP.as_nanos() as u64).then_some(stat)
}

pub(crate) fn is_minified(text: &str) -> bool {
    let usual_lines = (text.len() / MAX_AVERAGE_LINE_BYTES).saturating_sub(4);
    text.split(['\n', '\r']).nth(usual_lines).is_none()
}

impl Index {
    /// Parses what is new or changed, in parallel, and forgets what is gone. `progress` gets files done and to do.
    /// What is left when it is stopped is done the next time.
    pub fn refresh(&mut self, root: &Root, progress: &(dyn Fn(usize, usize) + Sync), stopped: Stopped<'_>) {
        let mut before = std::mem::take(&mut self.files);
        let mut stale = Vec::new();
        self.files.reserve(before.len());
        for (path, stat) in sweep(root, |path| Language::of(path).is_some()) {
            match before.remove(&path) {
                Some(file) if file.stat == Some(stat) => drop(self.files.insert(path, file)),
                known => stale.push((path, stat, known)),
            }
        }
        let done = AtomicUsize::new(0);
        let total = stale.len();
        let fresh = stale.into_par_iter().filter_map(|(path, stat, known)| {
            let file = (!stopped()).then(|| Indexed::read(root, &path, stat, known));
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, total);
            Some((path, file?))
        });
        self.files.par_extend(fresh);
    }

    /// Gives each source file with its path, in no order.
    pub fn files(&self) -> impl Iterator<Item = (&str, &Indexed)> {
        self.files.iter().map(|(path, file)| (path.as_str(), file))
    }

    /// The symbols whose names hold `query`, best first; failing that, those that hold its letters in order.
    /// `Cart.add` and `Cart::add` look inside `Cart`.
    pub fn search(&self, query: &str) -> Vec<Definition<'_>> {
        let (outer, name) = split(query);
        let wanted = Key::of(name);
        let outer = Key::of(outer).text;
        let close = self.ranked(&wanted, |definition, key| {
            let at = key.find(&wanted.text).filter(|_| is_within(definition, &outer))?;
            Some([definition.symbol.name != name, key != wanted.text, at > 0].into_iter().map(usize::from).sum())
        });
        if !close.is_empty() {
            return close;
        }
        self.ranked(&wanted, |definition, key| {
            let mut letters = key.chars();
            let in_order = wanted.text.chars().all(|wanted| letters.any(|letter| letter == wanted));
            (in_order && is_within(definition, &outer)).then_some(0)
        })
    }

    /// The symbols with just this name, which may be qualified.
    pub fn definitions(&self, name: &str) -> Vec<Definition<'_>> {
        let (outer, name) = split(name);
        let outer = Key::of(outer).text;
        self.ranked(&Key::of(name), |found, _| (found.symbol.name == name && is_within(found, &outer)).then_some(0))
    }

    fn ranked(&self, wanted: &Key, rank: impl Fn(Definition<'_>, &str) -> Option<usize> + Sync) -> Vec<Definition<'_>> {
        let rank = &rank;
        let matches = self.files.par_iter().flat_map_iter(|(path, file)| {
            let likely = file.keys.iter().enumerate().filter(|(_, key)| key.bytes & wanted.bytes == wanted.bytes);
            likely.filter_map(move |(at, key)| {
                let definition = Definition { path, symbol: &file.symbols[at] };
                let minor = matches!(definition.symbol.kind, Kind::Declaration | Kind::Field | Kind::Variable);
                Some(((rank(definition, &key.text)?, minor, key.text.len(), path, at), definition))
            })
        });
        let mut matches: Vec<_> = matches.collect();
        matches.par_sort_unstable_by_key(|(order, _)| *order);
        matches.into_iter().map(|(_, definition)| definition).collect()
    }
}

/// The innermost qualifier and the name.
fn split(query: &str) -> (&str, &str) {
    let query = query.trim().trim_end_matches("()");
    let Some((outer, name)) = query.rsplit_once(['.', ':']) else { return ("", query) };
    (outer.trim_end_matches(':').rsplit(['.', ':']).next().unwrap_or_default(), name)
}

/// Whether `outer` names the symbol's container or its module.
fn is_within(Definition { path, symbol }: Definition<'_>, outer: &str) -> bool {
    if outer.is_empty() {
        return true;
    }
    let module = path.rsplit(['/', '.']).skip(1).take(2).filter(|_| symbol.container.is_empty());
    symbol.container.split('.').chain(module).any(|part| Key::of(part).text == outer)
}

impl Indexed {
    fn read(root: &Root, path: &str, stat: Stat, known: Option<Self>) -> Self {
        let stat = settled(stat);
        let bytes = root.bytes(path, MAX_SOURCE_BYTES).ok();
        let hash = bytes.as_deref().map(hash_of);
        if let Some(known) = known.filter(|known| known.hash == hash) {
            return Self { stat, ..known };
        }
        let source = bytes.map(|bytes| Source::new(path, &bytes));
        let source = source.filter(|source| !is_minified(&source.text));
        let symbols = source.as_ref().map(outline::symbols).unwrap_or_default();
        let keys = symbols.iter().map(|symbol| Key::of(&symbol.name)).collect();
        // A file that was locked is tried again.
        Self { symbols, skipped: source.is_none(), keys, stat: stat.filter(|_| hash.is_some()), hash }
    }
}
