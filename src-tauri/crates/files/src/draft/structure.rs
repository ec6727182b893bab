//! Changes to what is where. A folder is taken apart, so that each file in it is judged and backed up.

use super::{Draft, Use};
use crate::resolve::{Step, Tree};
use crate::{Error, Node, Result, folded, path};

const MAX_PATHS: usize = 50_000;
const MAX_BYTES: u64 = 1 << 30;

impl Draft<'_> {
    /// Makes a folder and those above it. Gives `false` if it was there.
    pub fn mkdir(&mut self, typed: &str) -> Result<bool> {
        let path = self.touch(typed, true, &[Use::Write])?;
        match self.step(&path)? {
            Some(Step::Folder) => Ok(false),
            Some(_) => Err(Error::Exists(path)),
            None => {
                self.make_parents(&path)?;
                self.make_folder(&path)?;
                Ok(true)
            }
        }
    }

    /// Sends a file, a link or a folder to the trash. Gives the number of paths.
    pub fn delete(&mut self, typed: &str) -> Result<usize> {
        let top = self.touch(typed, false, &[Use::Displace])?;
        let paths = self.subtree(&top, &[Use::Displace])?;
        if matches!(self.entry(&top)?.after, Some(Node::File { mode, .. }) if mode & 0o200 == 0) {
            return Err(Error::Refused(format!("`{top}` is read-only. Ask the user whether it may be deleted.")));
        }
        let origins: Vec<String> = paths.iter().filter_map(|path| self.origin(path)).collect();
        let twins = self.root.twins_of(&origins);
        for path in &paths {
            self.take(path)?;
        }
        for origin in &origins {
            let entry = self.entry(origin)?;
            entry.trashed = true;
            entry.twin = twins.get(origin).and_then(|twins| twins.first().cloned());
        }
        self.written_as.retain(|_, name| path::beneath(name, &top).is_none());
        let count = paths.len();
        self.set.bonds.push(paths);
        Ok(count)
    }

    /// Moves a file, a link or a folder to a path that is free. Gives the number of paths.
    pub fn rename(&mut self, typed: &str, typed_to: &str) -> Result<usize> {
        self.transfer(typed, typed_to, true)
    }

    /// Copies a file or a folder to a path that is free. Gives the number of paths.
    pub fn copy(&mut self, typed: &str, typed_to: &str) -> Result<usize> {
        self.transfer(typed, typed_to, false)
    }

    fn transfer(&mut self, typed: &str, typed_to: &str, moves: bool) -> Result<usize> {
        let (source_uses, target_use): (&[Use], _) =
            if moves { (&[Use::Displace, Use::Read], Use::Displace) } else { (&[Use::Read], Use::Write) };
        let top = self.touch(typed, !moves, source_uses)?;
        let into_folder = typed_to.ends_with(['/', '\\']) && matches!(self.step(&top)?, Some(Step::Leaf));
        let typed_to = if into_folder { format!("{typed_to}{}", path::name(&top)) } else { typed_to.to_owned() };
        let mut to = self.touch(&typed_to, false, &[target_use])?;
        let paths = self.subtree(&top, source_uses)?;
        // Both paths name the same thing when only the letter case or the Unicode form is to change.
        let typed_name = typed_to.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or_default();
        let is_respelt = typed_name != path::name(&top) && folded(typed_name) == folded(path::name(&top));
        if moves && to == top && is_respelt {
            to = path::join(path::parent(&top), typed_name);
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
            if moves {
                self.move_one(path, &target)?;
                bond.push(path.clone());
            } else {
                self.copy_one(path, &target)?;
            }
            bond.push(target);
        }
        self.set.bonds.push(bond);
        Ok(paths.len())
    }

    /// Leaves `path` empty. Gives what was there, and where that is on the disk.
    fn take(&mut self, path: &str) -> Result<(Option<Node>, Option<String>)> {
        let origin = self.origin(path);
        let entry = self.entry(path)?;
        entry.from = None;
        let node = entry.after.take();
        self.displaced.extend(origin.clone());
        Ok((node, origin))
    }

    fn move_one(&mut self, path: &str, target: &str) -> Result<()> {
        let (node, origin) = self.take(path)?;
        if origin.as_deref() == Some(target) {
            self.displaced.remove(target);
        }
        let entry = self.entry(target)?;
        entry.after = node;
        entry.from = origin.filter(|origin| origin != target);
        for name in self.written_as.values_mut().filter(|name| *name == path) {
            target.clone_into(name);
        }
        Ok(())
    }

    fn copy_one(&mut self, path: &str, target: &str) -> Result<()> {
        // The draft may have written this file through another of its hard links.
        let written_as = self.shared_identity(path)?.and_then(|identity| self.written_as.get(&identity).cloned());
        let node = self.entry(written_as.as_deref().unwrap_or(path))?.after.clone();
        self.entry(target)?.after = node;
        Ok(())
    }

    /// `top` and all that is beneath it, parents first.
    fn subtree(&mut self, top: &str, uses: &[Use]) -> Result<Vec<String>> {
        let mut paths = vec![top.to_owned()];
        let mut next = 0;
        let mut bytes = 0;
        while let Some(path) = paths.get(next).cloned() {
            next += 1;
            if self.root.excluded.as_ref() == Some(&path) {
                return Err(Error::Outside(path));
            }
            match self.step(&path)?.ok_or_else(|| Error::NotFound(path.clone()))? {
                Step::Folder => paths.extend(self.names(&path)?.iter().map(|name| path::join(&path, name))),
                _ => bytes += self.root.stat(&path)?.map_or(0, |stat| stat.size),
            }
            if paths.len() > MAX_PATHS || bytes > MAX_BYTES {
                return Err(Error::Refused(format!(
                    "`{top}` is too large to back up: over {MAX_PATHS} files or 1 GB. Use a command."
                )));
            }
        }
        for path in &paths[1..] {
            self.note(path, &[], uses);
        }
        Ok(paths)
    }
}
