//! Keeps a large project's index in a file. It holds paths and hashes of words, and may be deleted at any time.
//!
//! The file is [`FORMAT`], the length of a list of entries, that list, and then the terms of each entry in turn.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;
use std::time::Duration;

use codedrop_files::Stat;

use super::words::{FileWords, Refreshed};

/// Its number goes up when the layout or the making of terms changes. Any other file is then built again.
const FORMAT: &[u8; 16] = b"codedrop words 1";
/// Less text than this is read again faster than a large index is written.
const MIN_SAVED_WORK_BYTES: u64 = 32 << 20;
/// Another project's index that is this old is deleted.
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// A file's path, stat, number of words and number of terms.
type Entry = (String, Option<Stat>, u32, u32);

/// Gives what is kept at `file`, or nothing if that is missing, damaged or of another format.
pub(super) fn load(file: &Path) -> Vec<FileWords> {
    read(file).unwrap_or_default()
}

/// Keeps `index` at `file` if that spares the next request much reading. A failure costs only that time.
pub(super) fn save_if_worthwhile(file: Option<&Path>, index: &Refreshed) {
    if let Some(file) = file.filter(|_| index.bytes_read >= MIN_SAVED_WORK_BYTES || index.is_partial)
        && let Err(error) = write(file, &index.files)
    {
        tracing::warn!("the index of words was not saved: {error}");
    }
}

fn read(file: &Path) -> Option<Vec<FileWords>> {
    let file = File::open(file).ok()?;
    let size = file.metadata().ok()?.len();
    let mut reader = BufReader::with_capacity(1 << 20, file);
    let mut format = [0; FORMAT.len()];
    let mut list_size = [0; 8];
    reader.read_exact(&mut format).and_then(|()| reader.read_exact(&mut list_size)).ok()?;
    if format != *FORMAT {
        return None;
    }
    let mut list = Vec::new();
    (&mut reader).take(u64::from_le_bytes(list_size)).read_to_end(&mut list).ok()?;
    let entries: Vec<Entry> = postcard::from_bytes(&list).ok()?;
    let term_bytes: u64 = entries.iter().map(|(.., count)| 4 * u64::from(*count)).sum();
    if (format.len() + list_size.len() + list.len()) as u64 + term_bytes != size {
        return None;
    }
    let with_terms = |(path, stat, length, count): Entry| {
        let mut terms = vec![[0; 4]; count as usize];
        reader.read_exact(terms.as_flattened_mut()).ok()?;
        Some(FileWords { path, stat, length, terms })
    };
    entries.into_iter().map(with_terms).collect()
}

#[expect(clippy::disallowed_methods, reason = "the index is kept in the data folder")]
fn write(file: &Path, files: &[FileWords]) -> io::Result<()> {
    let folder = file.parent().ok_or(io::ErrorKind::InvalidInput)?;
    std::fs::create_dir_all(folder)?;
    for old in std::fs::read_dir(folder)?.flatten() {
        if old.metadata().and_then(|meta| meta.modified()).is_ok_and(|at| at.elapsed().is_ok_and(|age| age > MAX_AGE)) {
            std::fs::remove_file(old.path())?;
        }
    }
    let entries: Vec<_> = files.iter().map(|it| (&it.path, it.stat, it.length, it.terms.len() as u32)).collect();
    let list = postcard::to_stdvec(&entries).map_err(io::Error::other)?;
    let mut writer = BufWriter::with_capacity(1 << 20, tempfile::NamedTempFile::new_in(folder)?);
    writer.write_all(FORMAT)?;
    writer.write_all(&(list.len() as u64).to_le_bytes())?;
    writer.write_all(&list)?;
    for words in files {
        writer.write_all(words.terms.as_flattened())?;
    }
    writer.into_inner()?.persist(file)?;
    Ok(())
}
