//! Disarms what a sandboxed command has made that no diff would show, and that would later run outside.
//!
//! No mount can forbid a name in every folder, so this comes after the command.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use codedrop_files::Stat;

use super::Sandbox;

const BUILD_OUTPUT: &str = "target build dist out obj coverage htmlcov test-results .build .cache .gradle .hypothesis \
    .mypy_cache .next .nuxt .nyc_output .parcel-cache .pytest_cache .ruff_cache .svelte-kit .turbo .vite";
/// Tools take their programs from a folder of one of these names.
const DEPENDENCIES: [&str; 3] = ["node_modules", ".venv", "venv"];
/// The folder in `node_modules` where most tools cache.
pub const NODE_CACHE: &str = ".cache";
/// Those where Vite does.
pub const VITE_CACHES: [&str; 3] = [".tmp", ".vite", ".vite-temp"];
const BYTECODE: &str = "__pycache__";
const SET_ASIDE: &str = "from-sandbox";
/// The file system's clock lags behind the system's.
const CLOCK_SLACK: Duration = Duration::from_millis(50);

/// Whether an ignored folder of this name holds only what a tool can make again.
pub fn is_build_output(name: &str) -> bool {
    BUILD_OUTPUT.split_whitespace().any(|known| known == name)
}

impl Sandbox {
    /// Renames each new repository, `node_modules` and virtual environment, and deletes new Python bytecode. Gives the
    /// new paths of what it renamed, from the project's root.
    ///
    /// Of the folders that were there before, it reads only those whose entries have changed.
    pub fn sweep(&self) -> Vec<PathBuf> {
        let layout = &self.layout;
        let may_have_changed = |folder: &&PathBuf| folder.ends_with(BYTECODE) || self.is_new(folder);
        // A link may have taken the place of a folder above it.
        let is_in_place = |folder: &&PathBuf| folder.canonicalize().is_ok_and(|real| real == **folder);
        let mut pending: Vec<_> = layout.sources.iter().filter(may_have_changed).filter(is_in_place).cloned().collect();
        let mut made = Vec::new();
        while let Some(folder) = pending.pop() {
            // What is protected in a folder would lose its rule by a move.
            let may_move = || !layout.grants.keys().any(|granted| granted.starts_with(&folder));
            if folder.ends_with(BYTECODE) {
                self.remove_new_bytecode(&folder);
                continue;
            } else if self.is_new(&folder.join("pyvenv.cfg")) && may_move() {
                made.push(folder);
                continue;
            }
            for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
                let name = entry.file_name();
                let path = entry.path();
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                let is_unseen =
                    name.eq_ignore_ascii_case(".git") || is_folder && DEPENDENCIES.iter().any(|it| name == *it);
                if layout.grants.contains_key(&path) || layout.unswept.contains(&path) || layout.sources.contains(&path)
                {
                    continue;
                } else if is_unseen && self.is_new(&path) {
                    made.push(path);
                } else if is_folder && !is_build_output(&name.to_string_lossy()) {
                    pending.push(path);
                }
            }
        }
        let mut renamed = Vec::new();
        for path in made {
            let was_only_caches = path.ends_with("node_modules") && remove_if_only_caches(&path);
            if !was_only_caches && let Some(to) = set_aside(&path) {
                renamed.extend(to.strip_prefix(&layout.root).map(Path::to_owned));
            }
        }
        renamed
    }

    /// It goes by the time of the last change, which no program can set.
    fn is_new(&self, path: &Path) -> bool {
        let began = (self.began - CLOCK_SLACK).duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        Stat::at(path).is_ok_and(|stat| u128::try_from(stat.times.1).is_ok_and(|changed| changed >= began))
    }

    #[expect(clippy::disallowed_methods, reason = "Python makes its bytecode again, and no backup covers it")]
    fn remove_new_bytecode(&self, folder: &Path) {
        for file in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            if self.is_new(&file) {
                drop(fs::remove_file(file));
            }
        }
    }
}

/// Test runners make a `node_modules` for their caches where there is none.
#[expect(clippy::disallowed_methods, reason = "the folder is new, and holds only caches")]
fn remove_if_only_caches(folder: &Path) -> bool {
    let is_cache = |entry: fs::DirEntry| VITE_CACHES.iter().chain([&NODE_CACHE]).any(|name| entry.file_name() == *name);
    fs::read_dir(folder).is_ok_and(|entries| entries.flatten().all(is_cache)) && fs::remove_dir_all(folder).is_ok()
}

#[expect(clippy::disallowed_methods, reason = "it is still the command's doing, which the snapshot then records")]
fn set_aside(path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?.to_string_lossy();
    let numbered = (2..).map(|number| format!("{name}.{SET_ASIDE}-{number}"));
    let mut names =
        std::iter::once(format!("{name}.{SET_ASIDE}")).chain(numbered).map(|name| path.with_file_name(name));
    let to = names.find(|to| !to.exists() && !to.is_symlink())?;
    fs::rename(path, &to).ok().map(|()| to)
}
