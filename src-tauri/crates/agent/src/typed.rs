//! The lines that the user typed, for a line editor's history.
//!
//! Each conversation has a file of its own, with one JSON string a line, so that deleting a session deletes them too.
#![expect(clippy::disallowed_methods, reason = "typed lines are kept in the data folder")]

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use crate::{Session, Sessions};

const MAX_LINES: usize = 1000;
const MAX_LINE_BYTES: usize = 64 * 1024;
/// How the file that release 0.1.0 kept for all sessions spells a line break.
const SHARED_LINE_BREAK: &str = "<\\n>";

impl Sessions {
    fn typed_folder(&self) -> PathBuf {
        self.folder().join("typed")
    }

    fn shared_typed_file(&self) -> PathBuf {
        self.folder().join("typed.txt")
    }

    /// Keeps a line that was typed in `session`, unless it is very long.
    pub fn remember_typed(&self, session: &Session, line: &str) -> io::Result<()> {
        if line.len() > MAX_LINE_BYTES {
            return Ok(());
        }
        let mut private = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
        private.recursive(true).create(self.typed_folder())?;
        let path = self.typed_folder().join(&session.conversation);
        let mut file = std::fs::OpenOptions::new().create(true).append(true).open(path)?;
        file.write_all((serde_json::to_string(line)? + "\n").as_bytes())
    }

    /// The latest lines that were typed in the project, oldest first. The files of still older ones are deleted.
    pub fn typed(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.typed_folder()).into_iter().flatten().flatten();
        let mut files: Vec<_> =
            entries.filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file.path()))).collect();
        files.sort();
        let mut newest_first: Vec<String> = Vec::new();
        for (_, path) in files.iter().rev() {
            if newest_first.len() >= MAX_LINES {
                drop(std::fs::remove_file(path));
            } else if let Ok(text) = std::fs::read_to_string(path) {
                newest_first.extend(text.lines().rev().filter_map(|line| serde_json::from_str(line).ok()));
            }
        }
        let shared = std::fs::read_to_string(self.shared_typed_file()).unwrap_or_default();
        newest_first.extend(shared.lines().rev().map(|line| line.replace(SHARED_LINE_BREAK, "\n")));
        newest_first.truncate(MAX_LINES);
        newest_first.reverse();
        newest_first
    }

    pub(crate) fn forget_typed(&self, session: &Session) -> io::Result<()> {
        match std::fs::remove_file(self.typed_folder().join(&session.conversation)) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        // The shared file does not say where a line was typed, so whatever is like one of the requests goes.
        let Ok(shared) = std::fs::read_to_string(self.shared_typed_file()) else { return Ok(()) };
        let is_foreign = |line: &&str| {
            let line = line.replace("\\<\\n>", "\n").replace(SHARED_LINE_BREAK, "\n");
            !session.requests.iter().any(|request| line.contains(request) || request.contains(line.trim()))
        };
        std::fs::write(self.shared_typed_file(), shared.split_inclusive('\n').filter(is_foreign).collect::<String>())
    }
}
