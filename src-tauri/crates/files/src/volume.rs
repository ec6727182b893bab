//! Windows' volumes: drive letters, shares, the `\\?\` form of each, and the several spellings of one name.

use std::borrow::Cow;
use std::io;
use std::path::{Component, Path, PathBuf};

/// The path of `path` with no link in it, in the form that people and programs use.
///
/// A mapped drive keeps its letter, since `cmd.exe` cannot work in a share that has none.
pub fn canonical(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let path = path.as_ref();
    let real = dunce::canonicalize(path)?;
    if !cfg!(windows) {
        return Ok(real);
    }
    let named = std::path::absolute(plain(path))?;
    if !is_share(&real) && !is_share(&named) {
        return Ok(real);
    }
    let as_named = || {
        let top = named.ancestors().last()?;
        respelt(&real, &std::fs::canonicalize(top).ok()?, top)
    };
    // Some names, such as one that ends with a dot, are reached only in the `\\?\` form.
    let leads_there = |spelling: &PathBuf| dunce::canonicalize(spelling).is_ok_and(|found| found == real);
    Ok(as_named().into_iter().chain([plain(&real).into_owned()]).find(leads_there).unwrap_or(real))
}

/// `real` beneath `top`, which is another name of the folder `real_top`.
fn respelt(real: &Path, real_top: &Path, top: &Path) -> Option<PathBuf> {
    let mut respelt = top.to_owned();
    respelt.extend(plain(real).strip_prefix(plain(real_top)).ok()?);
    Some(respelt)
}

/// Whether `path` starts with `\\server\share`, as those of WSL do too.
pub fn is_share(path: &Path) -> bool {
    cfg!(windows) && volume(path).is_some_and(|volume| volume.starts_with(r"\\"))
}

/// Whether the times of birth beneath `folder` are real.
///
/// Windows has no way to say that there is none, so a share or Wine gives the time of the last write or change instead.
/// Where they are real, one of the folders on the way was written after it was made.
pub fn keeps_births(folder: &Path) -> bool {
    let is_written_since = |folder: &Path| {
        let meta = folder.metadata().ok()?;
        Some(meta.created().ok()? < meta.modified().ok()?)
    };
    !cfg!(windows) || folder.ancestors().any(|folder| is_written_since(folder) == Some(true))
}

/// The drive or the share, spelt so that all its spellings are equal.
pub(crate) fn volume(path: &Path) -> Option<String> {
    match plain(path).components().next()? {
        Component::Prefix(prefix) => Some(prefix.as_os_str().to_str()?.replace('/', r"\").to_lowercase()),
        _ => None,
    }
}

/// `path` without the `\\?\` before a drive or a share.
pub(crate) fn plain(path: &Path) -> Cow<'_, Path> {
    let text = path.to_str().filter(|_| cfg!(windows));
    text.and_then(without_verbatim).map_or(path.into(), |plain| PathBuf::from(plain).into())
}

fn without_verbatim(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\").or_else(|| path.strip_prefix("//?/"))?;
    match rest.as_bytes() {
        [_, _, _, b'\\' | b'/', ..] if rest[..3].eq_ignore_ascii_case("UNC") => Some(format!(r"\\{}", &rest[4..])),
        [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic() => Some(rest.to_owned()),
        _ => None,
    }
}

/// What Windows opens for `path`: it drops the dots and spaces that end a name, and a name's main stream is the name.
pub(crate) fn as_windows_opens(path: &str) -> String {
    const MAIN_STREAMS: [&str; 3] = ["::$data", "::$index_allocation", ":$i30:$index_allocation"];
    let opened = |part: &str| {
        let lower = part.to_ascii_lowercase();
        let length = MAIN_STREAMS.iter().find_map(|stream| lower.strip_suffix(stream)).map_or(part.len(), str::len);
        let name = part[..length].trim_end_matches(['.', ' ']);
        if name.is_empty() { part } else { name }.to_owned()
    };
    path.split(['/', '\\']).map(opened).collect::<Vec<_>>().join(r"\")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_drive_or_a_share_loses_its_verbatim_form() {
        assert_eq!(without_verbatim(r"\\?\C:\a").unwrap(), r"C:\a");
        assert_eq!(without_verbatim(r"\\?\UNC\wsl$\Debian\a").unwrap(), r"\\wsl$\Debian\a");
        assert_eq!(without_verbatim("//?/unc/nas/work/a").unwrap(), r"\\nas/work/a");
        for path in [r"\\?\GLOBALROOT\Device\a", r"\\?\Volume{1}\a", r"\\.\C:\a", r"\\?\C:", r"\\?\盘\a", r"C:\a"] {
            assert_eq!(without_verbatim(path), None, "{path}");
        }
    }

    #[test]
    fn other_spellings_of_a_name_come_to_that_name() {
        assert_eq!(as_windows_opens(r"..\private. /./.env::$DATA"), r"..\private\.\.env");
        assert_eq!(as_windows_opens(r"C:\.git:$I30:$INDEX_ALLOCATION\config"), r"C:\.git\config");
        assert_eq!(as_windows_opens("env:KEY"), "env:KEY");
    }

    #[cfg(windows)]
    #[test]
    fn a_mapped_drive_keeps_its_letter() {
        let on_drive = |real: &str| respelt(real.as_ref(), r"\\?\UNC\nas\work\team".as_ref(), r"W:\".as_ref());
        assert_eq!(on_drive(r"\\?\UNC\nas\work\team\shop\src").unwrap().to_str(), Some(r"W:\shop\src"));
        assert_eq!(on_drive(r"\\?\UNC\nas\work\other"), None);
    }
}
