//! Changes to what a file holds.

use std::sync::Arc;

use super::{Draft, Use};
use crate::edit::{Revision, apply_patch};
use crate::resolve::{Step, Tree};
use crate::text::Document;
use crate::{ChangeSet, Content, Edit, EditError, Error, FilePatch, Kind, Node, Result, Root, hash_of};

/// A file's text before and after one change, with LF endings.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Rewrite {
    pub path: String,
    /// `None` for a new file.
    pub old: Option<String>,
    pub new: String,
    /// The line of each place that an edit replaced.
    pub lines: Vec<usize>,
}

impl ChangeSet {
    /// The text that the change writes to `path`, with LF endings. `None` if it writes none there.
    pub fn text(&self, root: &Root, path: &str) -> Option<String> {
        let Content::Bytes(bytes) = self.contents.get(self.entry(path)?.after.as_ref()?.hash()?)? else { return None };
        Some(Document::new(root, path, bytes.clone()).ok()?.text)
    }
}

impl Draft<'_> {
    /// Makes a file, or replaces all of its text.
    pub fn write(&mut self, typed: &str, text: &str) -> Result<Rewrite> {
        let path = self.touch(typed, true, &[Use::Overwrite])?;
        if self.step(&path)?.is_none() {
            return self.put_new(typed, &path, text);
        }
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n");
        self.rewrite(&path, |document| Ok((document.splice(&[(0..document.text.len(), text)])?, Vec::new())))
    }

    /// Makes a file where there is none.
    pub fn create(&mut self, typed: &str, text: &str) -> Result<Rewrite> {
        let path = self.touch(typed, false, &[Use::Write])?;
        match self.step(&path)? {
            Some(_) => Err(Error::Exists(path)),
            None => self.put_new(typed, &path, text),
        }
    }

    /// Adds `text` to the end of a file, which is made if it is missing. Whole lines start on a line of their own.
    pub fn append(&mut self, typed: &str, text: &str) -> Result<Rewrite> {
        let path = self.touch(typed, true, &[Use::Write])?;
        if self.step(&path)?.is_none() {
            return self.put_new(typed, &path, text);
        }
        self.rewrite(&path, |document| {
            let old = &document.text;
            let text = text.replace("\r\n", "\n");
            let runs_on = !old.is_empty() && !old.ends_with('\n') && text.ends_with('\n') && !text.starts_with('\n');
            Ok((
                document.splice(&[(old.len()..old.len(), if runs_on { format!("\n{text}") } else { text })])?,
                Vec::new(),
            ))
        })
    }

    /// Replaces text that occurs once in a file, or everywhere if the edit says so.
    pub fn edit(&mut self, typed: &str, edit: &Edit<'_>) -> Result<Rewrite> {
        self.edit_all(typed, std::slice::from_ref(edit)).map_err(|failed| failed.error)
    }

    /// Makes several edits to one file, each on top of those before it.
    pub fn edit_all(&mut self, typed: &str, edits: &[Edit<'_>]) -> std::result::Result<Rewrite, EditError> {
        let mut failed = None;
        let rewrite = self.touch(typed, true, &[Use::Write, Use::Read]).and_then(|path| {
            self.rewrite(&path, |document| {
                let mut revision = Revision::new(document.path, &document.text, edits.len())?;
                for (index, edit) in edits.iter().enumerate() {
                    revision.apply(edit).inspect_err(|_| failed = Some(index))?;
                }
                let replacements = revision.finish();
                let lines = replacements.iter().map(|(range, _)| document.line_at(range.start) + 1).collect();
                Ok((document.splice(&replacements)?, lines))
            })
        });
        rewrite.map_err(|error| EditError { edit: failed, error: self.root.with_lookalike(error) })
    }

    /// Applies one file's part of a diff. A deleted file gives `None`.
    pub fn patch(&mut self, patch: &FilePatch) -> Result<Option<Rewrite>> {
        let rewrite = match (&patch.old, &patch.new) {
            (Some(old), None) => return self.delete_by_patch(old, patch).map(|()| None),
            (None, new) => {
                if patch.hunks.iter().any(|hunk| !hunk.old.is_empty()) {
                    return Err(Error::Refused(
                        "The diff of a new file has context. Start each of its lines with `+`.".into(),
                    ));
                }
                let mut text: String =
                    patch.hunks.iter().flat_map(|hunk| &hunk.new).flat_map(|line| [line, "\n"]).collect();
                if patch.hunks.last().is_some_and(|hunk| hunk.bare.1) {
                    text.pop();
                }
                self.create(new.as_deref().unwrap_or_default(), &text)?
            }
            (Some(old), Some(new)) => {
                let source = crate::resolve::resolve(self, old, false).and_then(|found| self.step(&found.path));
                if old != new && matches!(source, Ok(Some(Step::Folder))) {
                    self.touch(old, false, &[Use::Read])?;
                    return Err(Error::Refused(format!(
                        "`{old}` is a folder, and a diff moves only files. Use rename_file."
                    )));
                }
                if patch.copies {
                    self.copy(old, new)?;
                } else if patch.moves || old != new && !self.exists(new) {
                    self.rename(old, new)?;
                } else if patch.hunks.is_empty() && patch.executable.is_none() {
                    return Err(Error::Refused(format!(
                        "The diff has no hunk for `{new}`. Start each hunk with `@@`."
                    )));
                }
                if patch.hunks.is_empty() {
                    Rewrite {
                        path: self.touch(new, patch.executable.is_some(), &[Use::Write])?,
                        old: Some(String::new()),
                        ..Rewrite::default()
                    }
                } else {
                    let path = self.touch(new, true, &[Use::Write, Use::Read])?;
                    self.rewrite(&path, |document| Ok((apply_patch(document, &patch.hunks)?, Vec::new())))?
                }
            }
        };
        if let Some(executable) = patch.executable.filter(|_| cfg!(unix)) {
            match &mut self.entry(&rewrite.path)?.after {
                Some(Node::File { mode, .. }) => {
                    *mode = if executable { *mode | (*mode & 0o444) >> 2 } else { *mode & !0o111 }
                }
                _ => return Err(Error::NotFound(rewrite.path)),
            }
        }
        Ok(Some(rewrite))
    }

    /// A file's text as the draft would leave it, with LF endings.
    pub fn text(&self, path: &str) -> Result<String> {
        Ok(Document::new(self.root, path, self.bytes(path)?)?.text)
    }

    pub fn exists(&self, typed: &str) -> bool {
        crate::resolve::resolve(self, typed, false).is_ok_and(|found| matches!(self.step(&found.path), Ok(Some(_))))
    }

    /// A diff that lists a deleted file's lines must list them all, or it was made for another version.
    fn delete_by_patch(&mut self, typed: &str, patch: &FilePatch) -> Result<()> {
        let path = self.touch(typed, false, &[Use::Displace, Use::Read])?;
        let step = self.step(&path)?;
        if matches!(step, Some(Step::Folder)) {
            return Err(Error::Refused(format!(
                "`{path}` is a folder, and a diff deletes only files. Name each file, or use delete_file."
            )));
        }
        if !patch.hunks.is_empty() && matches!(step, Some(Step::Leaf)) {
            let document = Document::new(self.root, &path, self.bytes(&path)?)?;
            if apply_patch(&document, &patch.hunks)?.len() > document.format.bom {
                let message =
                    format!("`{path}` has more lines than the diff deletes. Read it again, or use delete_file.");
                return Err(Error::Mismatch { path, message, closest: None });
            }
        }
        self.delete(typed).map(drop)
    }

    fn put_new(&mut self, typed: &str, path: &str, text: &str) -> Result<Rewrite> {
        if typed.ends_with(['/', '\\']) {
            return Err(Error::Refused(format!("`{typed}` names a folder. Add the file's name, or use mkdir.")));
        }
        let bytes = Document::compose(self.root, path, text)?;
        self.make_parents(path)?;
        let node = self.set.file(bytes, Node::usual_mode(Kind::File));
        self.entry(path)?.after = Some(node);
        Ok(Rewrite { path: path.into(), old: None, new: text.into(), lines: Vec::new() })
    }

    fn rewrite(
        &mut self,
        named: &str,
        change: impl FnOnce(&Document<'_>) -> Result<(Vec<u8>, Vec<usize>)>,
    ) -> Result<Rewrite> {
        let path = &self.written_name(named)?;
        let document = Document::new(self.root, path, self.bytes(path)?)?;
        let current = self.entry(path)?.after.clone();
        let hash = current.as_ref().and_then(Node::hash);
        let held = hash.and_then(|hash| self.set.contents.get(hash));
        let is_own = matches!(held, Some(Content::Bytes(bytes)) if Arc::ptr_eq(bytes, &document.bytes));
        if !is_own && hash != Some(&hash_of(&document.bytes)) {
            return Err(Error::Refused(format!("`{path}` is being written by another program. Send the call again.")));
        }
        let mode = current.and_then(|node| node.mode()).unwrap_or_default();
        if mode & 0o200 == 0 {
            return Err(Error::Refused(format!(
                "`{path}` is read-only. Ask the user whether it may be made writable."
            )));
        }
        let (bytes, lines) = change(&document)?;
        let new = if document.bytes.is_ascii() {
            crate::decode(&bytes, self.root.encoding)
        } else {
            document.format.decode(bytes.get(document.format.bom..).unwrap_or_default()).into_owned()
        };
        let new = if memchr::memchr(b'\r', new.as_bytes()).is_some() { new.replace("\r\n", "\n") } else { new };
        let node = self.set.file(bytes, mode);
        let replaced = self.entry(path)?.after.replace(node);
        self.forget_unused(replaced.as_ref().and_then(Node::hash));
        Ok(Rewrite { path: path.clone(), old: Some(document.text), new, lines })
    }

    /// Many edits to one large file must not keep every version on the way in memory.
    fn forget_unused(&mut self, hash: Option<&str>) {
        let used =
            |hash: &&str| self.entries.values().any(|entry| entry.after.as_ref().and_then(Node::hash) == Some(hash));
        if let Some(hash) = hash.filter(|hash| !used(hash)) {
            self.set.contents.remove(hash);
        }
    }
}
