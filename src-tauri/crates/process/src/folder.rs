//! The folders in which Windows cannot run a program.

use std::io;
use std::path::Path;

use codedrop_files::is_share;

use crate::find_program;

/// The longest current folder that Windows gives a new process, in UTF-16 units.
const MAX_FOLDER_LENGTH: usize = 258;

/// Refuses what would not start in `folder`, and what would run somewhere else: `cmd.exe` leaves a share for `C:\Windows`.
pub(crate) fn check_program(program: &Path, folder: &Path) -> io::Result<()> {
    if cfg!(windows) && folder.to_string_lossy().encode_utf16().count() > MAX_FOLDER_LENGTH {
        return Err(io::Error::other(format!(
            "Windows starts no program in a folder whose path has over {MAX_FOLDER_LENGTH} characters. Run it from a folder above, or move the project"
        )));
    }
    if is_share(folder) && needs_cmd(&program.to_string_lossy()) {
        return Err(io::Error::other(format!(
            "`{}` needs cmd.exe, which cannot work in {} and would run it in the Windows folder instead. Give the share a drive letter, as with `net use W: \\\\server\\share`, and open the project there",
            program.file_name().unwrap_or_default().display(),
            folder.display()
        )));
    }
    Ok(())
}

/// Checks every program that a command line names. What those start in turn cannot be seen.
pub(crate) fn check_line(line: &str, folder: &Path) -> io::Result<()> {
    if !is_share(folder) {
        return Ok(());
    }
    let words = line.split(|c: char| c.is_whitespace() || "\"';|&(){}=,".contains(c));
    // Merely looking at a path on another host would connect to it.
    let is_local = |word: &&str| !word.is_empty() && !is_share(Path::new(word));
    for word in words.filter(is_local) {
        if let Ok(program) = find_program(word, folder) {
            check_program(&program, folder)?;
        }
    }
    Ok(())
}

fn needs_cmd(program: &str) -> bool {
    let name = program.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
    name == "cmd.exe" || name.ends_with(".cmd") || name.ends_with(".bat")
}

#[cfg(test)]
mod tests {
    #[test]
    fn batch_files_need_cmd() {
        let programs = [r"C:\node\npm.CMD", "gradlew.bat", r"C:\Windows\System32\cmd.exe", r"C:\Git\cmd\git.exe"];
        assert_eq!(programs.map(super::needs_cmd), [true, true, true, false]);
    }
}
