//! The log: what went wrong, and when the bridge and its clients came and went.
//!
//! It holds no secret, file content or chat text. Only CodeDrop's own crates are heard, since libraries quote the
//! messages that they carry, and each line is [redacted](redaction) besides. Nothing is opened until there is a line.

mod redaction;
mod rotation;

use std::io::{self, Write};
use std::panic::PanicHookInfo;
use std::path::PathBuf;

pub use redaction::{conceal, redacted};
use rotation::Files;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_LINE_CHARACTERS: usize = 1000;

/// Which kind of process writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Its lines go to standard error too.
    App,
    Cli,
}

#[derive(Clone)]
struct Log {
    role: Role,
    /// `None` if there is no data folder.
    files: Option<Files>,
}

/// Sends this process's warnings and panics to `folder`, if there is one. Only the first call counts.
pub fn start(role: Role, folder: Option<PathBuf>) {
    let files = folder.map(|folder| Files { folder, most_bytes: MAX_FILE_BYTES });
    let log = Log { role, files };
    let writer = log.clone();
    let lines = tracing_subscriber::fmt().without_time().with_writer(move || writer.clone()).finish();
    if tracing::subscriber::set_global_default(lines.with(Targets::new().with_target("codedrop", Level::INFO))).is_ok()
    {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            log.record(&account_of(panic));
            usual(panic);
        }));
    }
}

/// A message that was formatted may quote the text that was being worked on, so only a literal one is kept.
fn account_of(panic: &PanicHookInfo<'_>) -> String {
    let place = panic.location().map(ToString::to_string).unwrap_or_default();
    let message = panic.payload().downcast_ref::<&'static str>().unwrap_or(&"(its message may hold private text)");
    format!("PANIC in version {} at {place}: {message}", env!("CARGO_PKG_VERSION"))
}

impl Log {
    fn record(&self, text: &str) {
        let text = codedrop_protocol::one_line(&redacted(text), MAX_LINE_CHARACTERS);
        let role = if self.role == Role::App { "app" } else { "cli" };
        let line = format!("{:.3} {role}[{}] {text}\n", jiff::Timestamp::now(), std::process::id());
        // A log that cannot be written has nowhere to say so, and must not stop the work.
        if self.role == Role::App {
            let _ = io::stderr().write_all(line.as_bytes());
        }
        if let Some(files) = &self.files {
            let _ = files.append(&line);
        }
    }
}

/// Each write is one whole event.
impl Write for Log {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        self.record(&String::from_utf8_lossy(event));
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn panics_and_our_warnings_are_kept_but_no_private_text_or_library_talk() {
        let home = tempfile::tempdir().unwrap();
        super::start(super::Role::Cli, Some(home.path().join("logs")));
        let private = String::from("private 文本");
        assert!(std::panic::catch_unwind(|| private[..9].len()).is_err());
        assert!(std::panic::catch_unwind(|| panic!("a literal")).is_err());
        tracing::warn!("one\nline");
        tracing::error!(target: "rmcp", "{private}");
        let log = std::fs::read_to_string(home.path().join("logs/codedrop.log")).unwrap();
        assert_eq!(log.lines().filter(|line| line.contains("PANIC") && line.contains(file!())).count(), 2, "{log}");
        assert!(log.contains("a literal") && log.contains("one⏎line") && !log.contains("private 文"), "{log}");
    }
}
