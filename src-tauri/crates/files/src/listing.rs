//! Folder listings and trees, within a size.

use std::collections::{BTreeMap, HashSet, VecDeque};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::{Error, Found, Kind, Result, Root, Walker, path};

/// One glob, or several with commas between them. One without a slash matches names at any depth.
///
/// A part with brackets, such as `[id]`, is a class of characters unless something in the project has that very name.
#[derive(Debug, Clone)]
pub struct Glob {
    set: GlobSet,
    patterns: Vec<String>,
}

impl Glob {
    pub fn new(text: &str) -> Result<Self> {
        let each = if text.contains('{') { vec![text] } else { text.split([',', '|']).collect() };
        let patterns: Vec<_> = each.iter().map(|glob| glob.trim().replace('\\', "/")).collect();
        // `[user-id]` is no class, so it can only be a name.
        let set = compile(&patterns, |_| false).or_else(|error| compile(&patterns, is_bracketed).map_err(|_| error));
        let set = set.map_err(|error| {
            Error::Refused(format!(
                "`{text}` is not a glob: {}. Write one such as `*.ts` or `src/**/*.{{c,h}}`.",
                error.kind()
            ))
        })?;
        Ok(Self { set, patterns })
    }

    /// Those of `found`, which are beneath `folder`, that match. A glob with a slash may start at the root or there.
    pub(crate) fn select(&self, mut found: Vec<Found>, folder: &str) -> Vec<Found> {
        let names: HashSet<_> =
            found.iter().flat_map(|found| found.path.split('/')).filter(|name| is_bracketed(name)).collect();
        let literal = (!names.is_empty()).then(|| compile(&self.patterns, |part| names.contains(part)).ok()).flatten();
        let set = literal.as_ref().unwrap_or(&self.set);
        found.retain(|Found { path, .. }| {
            set.is_match(path) || path::beneath(path, folder).is_some_and(|rest| set.is_match(rest))
        });
        found
    }
}

fn is_bracketed(name: &str) -> bool {
    name.contains('[') && name.contains(']')
}

fn compile(patterns: &[String], is_literal: impl Fn(&str) -> bool) -> std::result::Result<GlobSet, globset::Error> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let parts = pattern.trim_start_matches("./").split('/');
        let parts: Vec<_> =
            parts.map(|part| if is_literal(part) { globset::escape(part) } else { part.into() }).collect();
        let anywhere = if parts.len() == 1 { "**/" } else { "" };
        set.add(GlobBuilder::new(&format!("{anywhere}{}", parts.join("/"))).literal_separator(true).build()?);
    }
    set.build()
}

/// Which part of a folder to list.
pub struct Listing<'a> {
    pub depth: usize,
    pub glob: Option<&'a Glob>,
    pub most_bytes: usize,
    pub visible: &'a (dyn Fn(&str) -> bool + Sync),
}

impl Root {
    /// An indented list of what is beneath `folder`, and whether it is whole. Shallow levels are served first.
    pub fn tree(&self, folder: &str, listing: &Listing<'_>) -> Result<(String, bool)> {
        match self.stat(folder)?.ok_or_else(|| Error::NotFound(folder.into()))?.kind {
            Some(Kind::Folder) => drop(self.read_folder(folder)?),
            _ => return Err(Error::Refused(format!("`{folder}` is a file. Use read_file."))),
        }
        let walker = Walker::new(self);
        let matching = listing.glob.map(|glob| with_folders(&glob.select(walker.walk(folder), folder)));
        let shown = |found: &Found| {
            !found.ignored
                && (listing.visible)(&found.path)
                && matching.as_ref().is_none_or(|paths| paths.contains(&found.path))
        };
        let mut levels = BTreeMap::new();
        let mut room = listing.most_bytes;
        let mut whole = true;
        let mut pending = VecDeque::from([(folder.to_owned(), walker.scope_above(folder), 0)]);
        while let Some((current, outer, depth)) = pending.pop_front() {
            let (mut children, scope) = walker.children(&current, &outer);
            children.retain(shown);
            children.sort_by_key(|found| found.kind != Kind::Folder);
            // One crowded folder must leave room for its neighbours.
            let share =
                if depth == 0 { room } else { room.min((room / (pending.len() + 1)).max(listing.most_bytes / 16)) };
            let cost = |found: &Found| 2 * depth + path::name(&found.path).len() + 2;
            let totals = children.iter().scan(0, |total, found| {
                *total += cost(found);
                Some(*total)
            });
            let fitting = totals.take_while(|total| *total <= share).count();
            let left_out = children.split_off(fitting).len();
            room = room.saturating_sub(
                children.iter().map(cost).sum::<usize>() + if left_out > 0 { 2 * depth + 16 } else { 0 },
            );
            whole &= left_out == 0;
            let deeper = children.iter().filter(|found| found.kind == Kind::Folder && depth + 1 < listing.depth);
            pending.extend(deeper.map(|found| (found.path.clone(), scope.clone(), depth + 1)));
            levels.insert(current, (children, left_out));
            if room == 0 {
                whole &= pending.is_empty();
                break;
            }
        }
        let mut text = String::new();
        render(&levels, folder, 0, &mut text);
        Ok((text, whole))
    }
}

/// The paths that are not ignored, and the folders above them.
fn with_folders(found: &[Found]) -> HashSet<String> {
    let matching = found.iter().filter(|found| !found.ignored);
    matching.flat_map(|found| path::ancestors(&found.path).chain([found.path.as_str()])).map(String::from).collect()
}

fn render(levels: &BTreeMap<String, (Vec<Found>, usize)>, folder: &str, depth: usize, text: &mut String) {
    let Some((children, left_out)) = levels.get(folder) else { return };
    let indent = "  ".repeat(depth);
    for found in children {
        text.extend([
            indent.as_str(),
            &path::name(&found.path).replace(char::is_control, "?"),
            if found.kind == Kind::Folder { "/\n" } else { "\n" },
        ]);
        render(levels, &found.path, depth + 1, text);
    }
    if *left_out > 0 {
        text.push_str(&format!("{indent}… {left_out} more\n"));
    }
}
