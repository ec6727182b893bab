//! The system's clipboard, or failing that the terminal's, as over SSH.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// Gives whether the text is surely there. Otherwise the terminal was asked to copy it, and none says if it has.
pub fn copy(text: &str) -> bool {
    let is_copied = system::copy(text);
    if !is_copied {
        eprint!("\x1b]52;c;{}\x07", STANDARD.encode(text));
    }
    is_copied
}

/// `None` if it cannot be read, or holds no text.
pub fn read() -> Option<String> {
    system::read().filter(|text| !text.trim().is_empty())
}

#[cfg(windows)]
mod system {
    pub fn copy(text: &str) -> bool {
        clipboard_win::set_clipboard_string(text).is_ok()
    }

    pub fn read() -> Option<String> {
        clipboard_win::get_clipboard_string().ok()
    }
}

/// On X11 and Wayland a process must stay to serve what was copied. These programs do, also once CodeDrop has ended.
#[cfg(not(windows))]
mod system {
    /// The words that copy, and those that paste. The first pair that works counts.
    const PROGRAMS: [[&[&str]; 2]; 4] = [
        [&["pbcopy"], &["pbpaste"]],
        [&["wl-copy", "--type", "text/plain"], &["wl-paste", "--no-newline", "--type", "text"]],
        [&["xclip", "-selection", "clipboard"], &["xclip", "-selection", "clipboard", "-out"]],
        [&["xsel", "--clipboard", "--input"], &["xsel", "--clipboard", "--output"]],
    ];

    pub fn copy(text: &str) -> bool {
        PROGRAMS.iter().any(|[copy, _]| codedrop_process::feed(copy, text.as_bytes()).is_ok_and(|end| end.success()))
    }

    pub fn read() -> Option<String> {
        let bytes = PROGRAMS.iter().find_map(|[_, paste]| codedrop_process::capture(paste, &std::env::temp_dir()))?;
        String::from_utf8(bytes).ok()
    }
}
