//! How folders spell their names. Whether letter case matters is asked of the volume, never of the system.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use unicode_normalization::UnicodeNormalization;

use crate::{Result, Root, Stat, path};

/// How many names of a folder are tried, to find one that has letter case.
const MAX_PROBED_NAMES: usize = 64;

/// Finds names as their folders spell them. It lists a folder at most once, so it is for one look at the project.
pub struct Spellings<'a> {
    root: &'a Root,
    listings: Mutex<HashMap<String, Arc<Listing>>>,
}

/// A folder's names, by their [`folded`] form.
type Listing = HashMap<String, Vec<String>>;

/// What all the spellings of a name have in common, whatever their letter case and Unicode form.
pub fn folded(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.nfc().flat_map(char::to_lowercase).collect() }
}

/// Whether two names differ at most in their Unicode form.
pub(crate) fn are_equivalent(a: &str, b: &str) -> bool {
    a.nfc().eq(b.nfc())
}

impl<'a> Spellings<'a> {
    /// Starts with nothing listed.
    pub fn new(root: &'a Root) -> Self {
        Self { root, listings: Mutex::default() }
    }

    /// What the volume has under `name` in `folder`, with the name as the folder spells it.
    pub fn find(&self, folder: &str, name: &str) -> Result<Option<(String, Stat)>> {
        let stat = |name: &str| Ok(self.root.stat(&path::join(folder, name))?.map(|stat| (name.to_owned(), stat)));
        // A volume that ignores case can go on answering to a name that is gone, so its listing has the last word.
        let ignores_case = self.root.ignores_case();
        if !ignores_case {
            let found = stat(name)?;
            let may_be_short = name.contains('~');
            if found.is_none() || !may_be_short && !self.answers_to_another_spelling(folder, name) {
                return Ok(found);
            }
        }
        let Some(listing) = self.listing(folder) else { return stat(name) };
        let known = listing.get(&folded(name)).map_or(&[][..], Vec::as_slice);
        if known.iter().any(|known| known == name) {
            return stat(name);
        }
        match known.first() {
            Some(known) if !ignores_case || self.ignores_case(folder) => stat(known),
            _ => Ok(None),
        }
    }

    /// The name in `folder` that differs from `name` only in its Unicode form.
    pub(crate) fn equivalent(&self, folder: &str, name: &str) -> Option<String> {
        if name.is_ascii() {
            return None;
        }
        self.listing(folder)?.get(&folded(name))?.iter().find(|known| are_equivalent(known, name)).cloned()
    }

    /// Whether `folder`, or the nearest folder above it that exists and can tell, ignores letter case.
    pub fn ignores_case(&self, folder: &str) -> bool {
        // Only Windows lets a folder heed case on a volume that ignores it.
        if self.root.ignores_case() && !cfg!(windows) {
            return true;
        }
        let mut upwards = std::iter::once(folder).chain(path::ancestors(folder).rev()).chain([""]);
        upwards.find_map(|folder| probe_inside(&self.root.absolute(folder))).unwrap_or_else(|| self.root.ignores_case())
    }

    /// A folder can ignore case on a volume that heeds it, and a volume can ignore the Unicode form alone.
    fn answers_to_another_spelling(&self, folder: &str, name: &str) -> bool {
        let mut others = vec![with_other_case(name)];
        if !name.is_ascii() {
            others.extend([name.nfc().collect(), name.nfd().collect()]);
        }
        let exists = |other: &String| matches!(self.root.stat(&path::join(folder, other)), Ok(Some(_)));
        others.iter().filter(|other| *other != name).any(exists)
    }

    /// `None` for a folder that cannot be listed.
    fn listing(&self, folder: &str) -> Option<Arc<Listing>> {
        if let Some(listing) = self.listings.lock().get(folder) {
            return Some(listing.clone());
        }
        let mut listing = Listing::new();
        for entry in std::fs::read_dir(self.root.absolute(folder)).ok()?.flatten() {
            if let Ok(name) = entry.file_name().into_string() {
                listing.entry(folded(&name)).or_default().push(name);
            }
        }
        let listing = Arc::new(listing);
        self.listings.lock().insert(folder.to_owned(), listing.clone());
        Some(listing)
    }
}

/// Whether the volume ignores case at `root`. One on which no name has a letter goes by the system's habit.
pub(crate) fn volume_ignores_case(root: &Path) -> bool {
    let volume = |folder: &Path| Stat::at(folder).ok()?.identity.map(|(volume, _)| volume);
    let by_own_name = |folder: &Path| {
        let parent = folder.parent().filter(|parent| volume(parent) == volume(root))?;
        probe(parent, folder.file_name()?.to_str()?)
    };
    let found = by_own_name(root).or_else(|| probe_inside(root)).or_else(|| root.ancestors().find_map(by_own_name));
    found.unwrap_or(cfg!(any(windows, target_os = "macos")))
}

fn probe_inside(folder: &Path) -> Option<bool> {
    let mut entries = std::fs::read_dir(folder).ok()?.flatten().take(MAX_PROBED_NAMES);
    entries.find_map(|entry| probe(folder, entry.file_name().to_str()?))
}

/// Whether `folder` ignores case, going by a `name` in it. `None` if that name has no case. Nothing is written.
fn probe(folder: &Path, name: &str) -> Option<bool> {
    let other = with_other_case(name);
    if other == name {
        return None;
    }
    if std::fs::symlink_metadata(folder.join(&other)).is_err() {
        return Some(false);
    }
    let listed = std::fs::read_dir(folder).ok()?.flatten().map(|entry| entry.file_name());
    Some(listed.filter(|listed| *listed == *name || *listed == *other).count() < 2)
}

fn with_other_case(name: &str) -> String {
    let flip = |letter: char| {
        let others: Vec<char> =
            if letter.is_lowercase() { letter.to_uppercase().collect() } else { letter.to_lowercase().collect() };
        // Volumes map letters one to one, so `ß` is not `SS` to them.
        if let [other] = others[..] { other } else { letter }
    };
    name.chars().map(flip).collect()
}
