//! The files that a cmdlet's paths stand for.

use super::call::{Call, Role};
use crate::read_only::Reading;
use crate::sweep::Sweep;

const WILDCARDS: [char; 3] = ['*', '?', '['];

/// What `call` reads, if nothing opens its files.
pub(super) fn named(call: &Call) -> Reading {
    let mut reading = Reading::default();
    add(&mut reading, call, false);
    reading
}

/// What is read if the files of all these `calls` are printed.
pub(super) fn printed(calls: &[&Call]) -> Reading {
    let mut reading = Reading::default();
    for call in calls {
        add(&mut reading, call, true);
    }
    reading
}

fn add(reading: &mut Reading, call: &Call, prints: bool) {
    let lists = call.role == Role::Children;
    let recurses = call.has("Recurse") || call.has("Depth");
    // The system lets a filter name another folder.
    let mut filters = ["Filter", "Include", "Exclude"].into_iter().flat_map(|name| call.values(name));
    reading.unjudged |= filters.any(|filter| filter.contains(['/', '\\', ':']) || filter.contains(".."));

    let by_default = (lists && !call.has("Path") && !call.has("LiteralPath")).then_some((".", false));
    let literal = call.values("LiteralPath").map(|path| (path, false));
    for (typed, expands) in call.values("Path").map(|path| (path, true)).chain(literal).chain(by_default) {
        let path = typed.replace('\\', "/");
        if !is_plain(&path) {
            reading.unjudged = true;
            continue;
        }
        let (folder, pattern) = match path.find(WILDCARDS).filter(|_| expands) {
            None => (path.as_str(), ""),
            Some(at) => path[..at].rfind('/').map_or((".", path.as_str()), |slash| path.split_at(slash + 1)),
        };
        if prints { &mut reading.contents } else { &mut reading.names }.push(folder.to_owned());
        let depth = if recurses { usize::MAX } else { pattern.split_terminator('/').count() + usize::from(lists) };
        // Names are found without following the links among them.
        let depth = depth.saturating_sub(usize::from(!prints));
        if depth > 0 {
            let endings = endings(call, pattern);
            reading.sweeps.push(Sweep { folder: folder.to_owned(), depth, endings, prints, may_be_a_name: recurses });
        }
    }
}

/// Whether `path` leads where it seems to. One that does not may name a provider (`env:`), a stream (`a:b`) or the
/// home folder, or have an escape, an ending that Windows drops, or a `..` that is applied before links are followed.
fn is_plain(path: &str) -> bool {
    let rest = match path.as_bytes() {
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => &path[2..],
        _ => path,
    };
    let mut parts = rest.split('/').skip_while(|part| [".", ".."].contains(part));
    let is_odd = path.is_empty() || path.starts_with('~') || rest.contains([':', '`']);
    !is_odd && parts.all(|part| part == "." || !part.ends_with(['.', ' ']))
}

/// The extensions to which the call is limited. Empty if it may reach any file.
fn endings(call: &Call, pattern: &str) -> Vec<String> {
    let all_of = |name| call.values(name).map(ending).collect::<Option<Vec<_>>>().filter(|endings| !endings.is_empty());
    let filtered = all_of("Filter").filter(|_| call.role == Role::Children);
    // Windows PowerShell ignores `-Include` beside `-LiteralPath`.
    let included = all_of("Include").filter(|_| !call.has("LiteralPath"));
    ending(pattern).map(|ending| vec![ending]).or(filtered).or(included).unwrap_or_default()
}

fn ending(pattern: &str) -> Option<String> {
    let (_, ending) = pattern.rsplit_once('.')?;
    (!ending.is_empty() && ending.chars().all(|c| c.is_ascii_alphanumeric())).then(|| ending.to_ascii_lowercase())
}
