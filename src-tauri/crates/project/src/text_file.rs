//! Finds and reads the files that people write by hand.

use std::io;
use std::path::{Path, PathBuf};

use codedrop_files::is_placeholder;
use codedrop_policy::CONFIG_FOLDERS;

pub(crate) const MAX_BYTES: u64 = 1 << 20;

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// Whether something has this path, be it a broken link or something that cannot be looked at.
pub(crate) fn is_present(path: &Path) -> bool {
    path.symlink_metadata().map_or_else(|error| !is_absent(&error), |meta| !is_placeholder(&meta))
}

/// The name under which `folder` has the file `name`, which may be in another letter case or have Notepad's `.txt`.
pub(crate) fn spelling_in(folder: &Path, name: &str) -> Option<String> {
    let lower = name.to_lowercase();
    let capitalised = lower.get(..1)?.to_uppercase() + lower.get(1..)?;
    let upper = name.to_uppercase();
    let upper_stem = upper.replace(".MD", ".md");
    let spellings = [name.to_owned(), lower, capitalised, upper, upper_stem, format!("{name}.txt")];
    spellings.into_iter().find(|spelling| is_present(&folder.join(spelling)))
}

/// Each place where a project has a configuration file, the one in use first: its project-relative path, and its
/// absolute one.
pub(crate) fn places_of(root: &Path, file: &str) -> impl Iterator<Item = (String, PathBuf)> {
    let places = CONFIG_FOLDERS.iter().map(move |folder| (format!("{folder}/{file}"), root.join(folder).join(file)));
    places.filter(|(_, path)| is_present(path))
}

/// A file's text with LF endings, in whatever encoding it was saved. `None` if there is no such file. An error starts
/// with `name`.
pub fn read_text(path: &Path, name: &str) -> Result<Option<String>, String> {
    let bytes = match std::fs::metadata(path) {
        Err(error) if is_absent(&error) => return Ok(None),
        Ok(meta) if is_placeholder(&meta) => return Ok(None),
        Ok(meta) if !meta.is_file() || meta.len() > MAX_BYTES => {
            return Err(format!("{name}: it must be a file of at most 1 MB"));
        }
        found => found.and_then(|_| std::fs::read(path)).map_err(|error| format!("{name}: {error}"))?,
    };
    Ok(Some(text_of(&bytes)))
}

pub(crate) fn text_of(bytes: &[u8]) -> String {
    let text = codedrop_files::decode(bytes, None);
    text.trim_start_matches('\u{feff}').trim_end_matches(['\u{1a}', '\0']).replace("\r\n", "\n").replace('\r', "\n")
}
