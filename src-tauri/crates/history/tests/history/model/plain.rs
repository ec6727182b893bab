//! A folder that is changed by plain calls to the file system, and knows nothing of CodeDrop.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::system::{mode_of, set_mode, shared_inode, symlink};

/// The name of the folders that the project ignores.
pub const IGNORED: &str = "ignored";

#[derive(Debug, Clone, PartialEq)]
pub enum Thing {
    /// `names` are all its hard links, if it has any.
    File {
        text: String,
        mode: u32,
        names: Vec<String>,
    },
    Folder {
        mode: u32,
    },
    Link(String),
}

pub type Picture = BTreeMap<String, Thing>;

#[derive(Debug, Clone)]
pub enum Act {
    Write(String, String),
    Append(String, String),
    /// Writes a new file and renames it over the old one, as `sed -i` and many editors do.
    Replace(String, String),
    Delete(String),
    Rename(String, String),
    Swap(String, String),
    Copy(String, String),
    Mkdir(String),
    Chmod(String, usize),
    HardLink(String, String),
    Symlink(String, String),
}

pub struct Plain {
    pub root: PathBuf,
    pub ignores_case: bool,
}

fn remove(path: &Path) -> io::Result<()> {
    if fs::symlink_metadata(path)?.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let meta = fs::symlink_metadata(from)?;
    if meta.is_symlink() {
        return symlink(fs::read_link(from)?, to);
    } else if meta.is_dir() {
        fs::create_dir(to)?;
        fs::read_dir(from)?.flatten().try_for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())))?;
    } else {
        fs::File::create_new(to)?.write_all(&fs::read(from)?)?;
    }
    set_mode(to, mode_of(&meta))
}

pub fn is_within(path: &str, top: &str) -> bool {
    path.strip_prefix(top).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Plain {
    pub fn picture(&self) -> Picture {
        let mut picture = Picture::new();
        let mut linked: HashMap<u64, Vec<String>> = HashMap::new();
        let mut folders = vec![String::new()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(self.root.join(&folder)).unwrap().map(Result::unwrap) {
                let path = format!("{folder}{}", entry.file_name().to_str().unwrap());
                let meta = entry.metadata().unwrap();
                let mode = mode_of(&meta);
                let thing = if meta.is_symlink() {
                    Thing::Link(fs::read_link(entry.path()).unwrap().display().to_string())
                } else if meta.is_dir() {
                    folders.push(format!("{path}/"));
                    Thing::Folder { mode }
                } else {
                    if let Some(inode) = shared_inode(&meta) {
                        linked.entry(inode).or_default().push(path.clone());
                    }
                    let mut text = vec![0; meta.len() as usize];
                    io::Read::read_exact(&mut fs::File::open(entry.path()).unwrap(), &mut text).unwrap();
                    Thing::File { text: String::from_utf8(text).unwrap(), mode, names: Vec::new() }
                };
                picture.insert(path, thing);
            }
        }
        for mut all in linked.into_values() {
            all.sort();
            for path in &all {
                if let Some(Thing::File { names, .. }) = picture.get_mut(path) {
                    names.clone_from(&all);
                }
            }
        }
        picture
    }

    /// The path that the system would take `typed` for. A link's target is always a name beside it.
    fn real(&self, typed: &str, follows: bool) -> io::Result<PathBuf> {
        let mut path = self.root.clone();
        let count = typed.split('/').count();
        for (at, name) in typed.split('/').enumerate() {
            // FUSE caches each spelling of a name apart, so only the listed one is ever used.
            let mut listed =
                self.ignores_case.then(|| fs::read_dir(&path).ok()).flatten().into_iter().flatten().flatten();
            path.push(
                listed
                    .find(|entry| entry.file_name().eq_ignore_ascii_case(name))
                    .map_or(name.into(), |entry| entry.file_name()),
            );
            let mut hops = 0..9;
            while let Some(target) = (follows || at + 1 < count).then(|| fs::read_link(&path).ok()).flatten() {
                hops.next().ok_or(io::ErrorKind::InvalidInput)?;
                path.set_file_name(target);
            }
        }
        Ok(path)
    }

    /// Does `act` as far as it goes, and adds the real paths that it names to `named`.
    ///
    /// Only a file tool may destroy or copy what is ignored, since nothing else keeps it.
    pub fn act(&self, act: &Act, is_tool: bool, named: &mut Vec<String>) -> io::Result<()> {
        let mut real = |typed: &str, follows: bool| {
            let path = self.real(typed, follows)?;
            named.push(path.strip_prefix(&self.root).unwrap().display().to_string().replace('\\', "/"));
            io::Result::Ok(path)
        };
        let with_folder = |path: PathBuf| fs::create_dir_all(path.parent().unwrap()).map(|()| path);
        let refused = || Err(io::ErrorKind::InvalidInput.into());
        let is_off_limits = |path: &Path| {
            let inside = || Self { root: path.into(), ignores_case: false }.picture();
            !is_tool && !path.is_symlink() && path.is_dir() && inside().keys().any(|path| path.ends_with(IGNORED))
        };
        match act {
            Act::Write(path, text) => fs::write(with_folder(real(path, true)?)?, text),
            Act::Append(path, text) => fs::File::options()
                .append(true)
                .create(true)
                .open(with_folder(real(path, true)?)?)?
                .write_all(text.as_bytes()),
            Act::Replace(path, text) => {
                let path = with_folder(real(path, false)?)?;
                if !path.is_symlink() && path.is_dir() {
                    return refused();
                }
                fs::write(self.root.join("new"), text)?;
                fs::rename(self.root.join("new"), path)
            }
            Act::Delete(path) => {
                let path = real(path, false)?;
                if is_off_limits(&path) { refused() } else { remove(&path) }
            }
            Act::Rename(from, typed) => {
                let from = real(from, false)?;
                let to = real(typed, false)?;
                fs::symlink_metadata(&from)?;
                if to == from && self.ignores_case {
                    fs::rename(&from, self.root.join("new"))?;
                    return fs::rename(self.root.join("new"), from.with_file_name(typed.rsplit('/').next().unwrap()));
                }
                if to.starts_with(&from) { refused() } else { fs::rename(from, with_folder(to)?) }
            }
            Act::Swap(a, b) => {
                let [a, b] = [real(a, false)?, real(b, false)?];
                if a.starts_with(&b) || b.starts_with(&a) || a.symlink_metadata().and(b.symlink_metadata()).is_err() {
                    return refused();
                }
                fs::rename(&a, self.root.join("new"))?;
                fs::rename(&b, &a)?;
                fs::rename(self.root.join("new"), &b)
            }
            Act::Copy(from, to) => {
                let from = self.real(from, true)?;
                let to = real(to, false)?;
                fs::symlink_metadata(&from)?;
                if to.starts_with(&from) || is_off_limits(&from) { refused() } else { copy(&from, &with_folder(to)?) }
            }
            Act::Mkdir(path) => fs::create_dir_all(real(path, true)?),
            Act::Chmod(path, choice) => {
                let path = real(path, true)?;
                set_mode(
                    &path,
                    if path.is_dir() { [0o755, 0o700, 0o750, 0o711] } else { [0o644, 0o755, 0o600, 0o444] }[*choice],
                )
            }
            Act::HardLink(from, to) => {
                let [from, to] = [real(from, true)?, real(to, false)?];
                if !from.is_file() || from == to {
                    return refused();
                }
                let _ = fs::remove_file(&to);
                fs::hard_link(from, with_folder(to)?)
            }
            Act::Symlink(path, target) => symlink(target, with_folder(real(path, false)?)?),
        }
    }

    /// Goes from the picture `now` to `wanted`, by deleting what differs and making it anew.
    pub fn turn_into(&self, now: &Picture, wanted: &Picture) {
        let is_folder = |thing: Option<&Thing>| matches!(thing, Some(Thing::Folder { .. }));
        let stays = |path: &String| {
            now.get(path) == wanted.get(path) || is_folder(now.get(path)) && is_folder(wanted.get(path))
        };
        for path in now.keys().rev().filter(|path| !stays(path)) {
            remove(&self.root.join(path)).unwrap();
        }
        for (path, thing) in wanted.iter().filter(|(path, thing)| now.get(*path) != Some(thing)) {
            let file = self.root.join(path);
            match thing {
                Thing::Link(target) => symlink(target, &file),
                Thing::File { names, .. } if names.first().is_some_and(|first| first != path) => {
                    fs::hard_link(self.root.join(&names[0]), &file)
                }
                Thing::File { text, mode, .. } => fs::write(&file, text).and_then(|()| set_mode(&file, *mode)),
                Thing::Folder { mode } => fs::create_dir_all(&file).and_then(|()| set_mode(&file, *mode)),
            }
            .unwrap();
        }
    }
}
