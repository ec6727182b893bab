//! Changes to what is where. A folder is taken apart, so that each file in it is judged and backed up.

use super::{Draft, Use};
use crate::resolve::{Step, Tree};
use crate::{Entry, Error, Node, Result, path};

const MOST_PATHS: usize = 50_000;
const MOST_BYTES: u64 = 1 << 30;

impl Draft<'_> {
    /// Makes a folder and those above it. Gives `false` if it was there.
    pub fn mkdir(&mut self, typed: &str) -> Result<bool> {
        let path = self.touch(typed, true, &[Use::Write])?;
        match self.step(&path)? {
            Some(Step::Folder) => Ok(false),
            Some(_) => Err(Error::Exists(path)),
            None => self.make_parents(&path).and_then(|()| self.make_folder(&path)).map(|()| true),
        }
    }

    /// Sends a file, a link or a folder to the trash. Gives the number of paths.
    pub fn delete(&mut self, typed: &str) -> Result<usize> {
        let top = self.touch(typed, false, &[Use::Displace])?;
        let paths = self.subtree(&top, &[Use::Displace])?;
        let twins = self.root.twins_of(&paths);
        for path in &paths {
            let entry = self.entry(path)?;
            if path == &top && matches!(entry.after, Some(Node::File { mode, .. }) if mode & 0o200 == 0) {
                return Err(Error::Refused(format!("`{path}` is read-only. Ask the user whether it may be deleted.")));
            }
            let from = entry.from.take();
            (entry.after, entry.trashed) = (None, true);
            entry.twin = twins.get(path).and_then(|twins| twins.first().cloned());
            if let Some(from) = from {
                self.entry(&from)?.trashed = true;
            }
        }
        let count = paths.len();
        self.set.bonds.push(paths);
        Ok(count)
    }

    pub fn rename(&mut self, typed: &str, typed_to: &str) -> Result<usize> {
        self.transfer(typed, typed_to, true)
    }

    pub fn copy(&mut self, typed: &str, typed_to: &str) -> Result<usize> {
        self.transfer(typed, typed_to, false)
    }

    fn transfer(&mut self, typed: &str, typed_to: &str, moves: bool) -> Result<usize> {
        let (source_uses, target_use): (&[Use], _) =
            if moves { (&[Use::Displace, Use::Read], Use::Displace) } else { (&[Use::Read], Use::Write) };
        let top = self.touch(typed, !moves, source_uses)?;
        let into_folder = typed_to.ends_with(['/', '\\']) && matches!(self.step(&top)?, Some(Step::Leaf));
        let typed_to = if into_folder { format!("{typed_to}{}", path::name(&top)) } else { typed_to.to_owned() };
        let to = self.touch(&typed_to, false, &[target_use])?;
        let paths = self.subtree(&top, source_uses)?;
        if to == top && typed != typed_to {
            return Err(Error::Refused(format!(
                "Both paths name `{top}`. To change only its spelling, go by way of a third name, in two replies."
            )));
        } else if self.step(&to)?.is_some() {
            return Err(Error::Exists(to));
        } else if path::beneath(&to, &top).is_some() {
            return Err(Error::Refused(format!("`{to}` lies inside `{top}`. Choose a place outside it.")));
        }
        self.make_parents(&to)?;
        let mut bond = Vec::new();
        for path in &paths {
            let target = format!("{to}{}", &path[top.len()..]);
            self.note(&target, &[], &[target_use]);
            let source = self.entry(path)?;
            let original = source.before.as_ref().filter(|_| !source.trashed).map(|_| path.clone());
            let (after, from) = if moves {
                (source.after.take(), source.from.take().or(original))
            } else {
                (source.after.clone(), None)
            };
            let entry: &mut Entry = self.entry(&target)?;
            (entry.after, entry.from) = (after, from.filter(|from| *from != target));
            self.written_as
                .values_mut()
                .filter(|name| moves && *name == path)
                .for_each(|name| name.clone_from(&target));
            bond.extend(moves.then(|| path.clone()).into_iter().chain([target]));
        }
        self.set.bonds.push(bond);
        Ok(paths.len())
    }

    /// `top` and all that is beneath it, parents first.
    fn subtree(&mut self, top: &str, uses: &[Use]) -> Result<Vec<String>> {
        let (mut paths, mut next, mut bytes) = (vec![top.to_owned()], 0, 0);
        while let Some(path) = paths.get(next).cloned() {
            next += 1;
            if self.root.excluded.as_ref() == Some(&path) {
                return Err(Error::Outside(path));
            }
            match self.step(&path)?.ok_or_else(|| Error::NotFound(path.clone()))? {
                Step::Folder => paths.extend(self.names(&path)?.iter().map(|name| path::join(&path, name))),
                _ => bytes += self.root.stat(&path)?.map_or(0, |stat| stat.size),
            }
            if paths.len() > MOST_PATHS || bytes > MOST_BYTES {
                return Err(Error::Refused(format!(
                    "`{top}` is too large to back up: over {MOST_PATHS} files or 1 GB. Use a command."
                )));
            }
        }
        paths[1..].iter().for_each(|path| self.note(path, &[], uses));
        Ok(paths)
    }
}
