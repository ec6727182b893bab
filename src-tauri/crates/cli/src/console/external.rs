//! The user's own editor and pager.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use codedrop_process::{find_program, open_with};
use codedrop_words::t;

use super::style::size;
use super::{Screen, keys};
use crate::session::Interrupts;

/// The program that the first of `variables` names.
fn chosen(variables: &[&str]) -> Option<String> {
    variables.iter().filter_map(|name| std::env::var(name).ok()).find(|program| !program.trim().is_empty())
}

fn installed(name: &str) -> Option<String> {
    find_program(name, &std::env::temp_dir()).is_ok().then(|| name.to_owned())
}

/// Has `program` open a private file that holds `text`, and gives the file's bytes once the program has ended well.
#[expect(clippy::disallowed_methods, reason = "the file is in a temporary folder")]
fn open(program: &str, name: &str, text: &str, interrupts: &Interrupts) -> Result<Vec<u8>> {
    let mut folder = tempfile::Builder::new();
    #[cfg(unix)]
    folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = folder.prefix("codedrop-").tempdir()?;
    let file = folder.path().join(Path::new(name).file_name().unwrap_or("text".as_ref()));
    std::fs::File::create_new(&file)?.write_all(text.as_bytes())?;
    let status = keys::lending(|| interrupts.catching(usize::MAX, || open_with(program, &file)));
    ensure!(status.with_context(|| t!("external.unstarted", program))?.success(), t!("external.failed", program));
    Ok(std::fs::read(file)?)
}

/// Gives `text` as the user has left it in their editor, in a file that is called like `path`.
///
/// What an editor adds by itself is taken out again: a byte order mark, CRLF, and a newline at the end.
pub fn edit(path: &str, text: &str, interrupts: &Interrupts) -> Result<String> {
    let fallbacks = if cfg!(windows) { &["notepad"][..] } else { &["nano", "vi"] };
    let editor = chosen(&["VISUAL", "EDITOR"]).or_else(|| fallbacks.iter().find_map(|name| installed(name)));
    let bytes = open(&editor.with_context(|| t!("external.no_editor"))?, path, text, interrupts)?;
    let saved = String::from_utf8(bytes).unwrap_or_else(|error| codedrop_engine::decode(error.as_bytes(), None));
    let mut saved = saved.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    if saved.ends_with('\n') && !text.is_empty() && !text.ends_with('\n') {
        saved.pop();
    }
    Ok(saved)
}

/// Shows painted text of any length: in the pager if it is taller than the screen, and there is one.
pub fn page(screen: &mut Screen, painted: &str, interrupts: &Interrupts) {
    screen.gap();
    let is_tall = painted.lines().count() >= size().1;
    if is_tall && let Some(pager) = chosen(&["PAGER"]).or_else(|| installed("less")) {
        screen.draw(&[]);
        if open(&pager, "output.txt", painted, interrupts).is_ok() || interrupts.raised() {
            screen.was_written_to();
            return;
        }
    }
    screen.lines(painted.lines().map(String::from));
}
