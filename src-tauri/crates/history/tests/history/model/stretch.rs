//! What the model expects of an undo or a redo.

use std::collections::BTreeSet;

use super::plain::{IGNORED, Picture, Thing, is_within};

/// Some acts in a row, with nothing of CodeDrop's between them.
#[derive(Clone)]
pub struct Stretch {
    pub before: Picture,
    pub after: Picture,
    pub named: Vec<String>,
}

pub fn names(thing: &Thing) -> &[String] {
    if let Thing::File { names, .. } = thing { names } else { &[] }
}

pub fn text(thing: Option<&Thing>) -> Option<&String> {
    if let Some(Thing::File { text, .. }) = thing { Some(text) } else { None }
}

impl Stretch {
    /// The tops of the places that it touched, with the other names of the files there in any of the pictures.
    pub fn places(&self, now: &Picture) -> BTreeSet<String> {
        let paths = self.before.keys().chain(self.after.keys());
        let differing = paths.filter(|path| self.before.get(*path) != self.after.get(*path));
        let mut places: BTreeSet<String> = differing.chain(&self.named).map(|path| path.to_lowercase()).collect();
        loop {
            let things = self.before.iter().chain(&self.after).chain(now).filter(|(path, _)| is_in(&places, path));
            let twins: Vec<String> =
                things.flat_map(|(_, thing)| names(thing)).map(|name| name.to_lowercase()).collect();
            if twins.iter().all(|twin| places.contains(twin)) {
                return places;
            }
            places.extend(twins);
        }
    }

    /// The picture after playing it on `now`, and whether that replaces newer text. `None` if it is not plain.
    pub fn played(&self, now: &Picture, undo: bool) -> Option<(Picture, bool)> {
        let (from, to) = if undo { (&self.after, &self.before) } else { (&self.before, &self.after) };
        let places = self.places(now);
        let had_links = |path: &String| to.get(path).is_some_and(|thing| !names(thing).is_empty());
        let mut conflicts = false;
        for path in now.keys().chain(from.keys()).filter(|path| is_in(&places, path)) {
            match (now.get(path), from.get(path)) {
                (found, expected) if found == expected => {}
                (
                    Some(Thing::File { text: newer, mode, names }),
                    Some(Thing::File { mode: old_mode, names: old_names, .. }),
                ) if mode == old_mode
                    && names.is_empty()
                    && old_names.is_empty()
                    && !had_links(path)
                    && from.get(path) != to.get(path)
                    && !path.contains(IGNORED) =>
                {
                    conflicts |= text(to.get(path)) != Some(newer);
                }
                _ => return None,
            }
        }
        let outside = now.iter().filter(|(path, _)| !is_in(&places, path));
        let played: Picture = outside
            .chain(to.iter().filter(|(path, _)| is_in(&places, path)))
            .map(|(path, thing)| (path.clone(), thing.clone()))
            .collect();
        let has_folder = |path: &String| {
            path.rsplit_once('/').is_none_or(|(folder, _)| matches!(played.get(folder), Some(Thing::Folder { .. })))
        };
        played.keys().all(has_folder).then_some((played, conflicts))
    }
}

pub fn is_in(places: &BTreeSet<String>, path: &str) -> bool {
    let path = path.to_lowercase();
    places.iter().any(|place| is_within(&path, place))
}
