//! Programs that a system puts on the `PATH` only to offer the real one.

use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;

const PROBE_TIMEOUT: Duration = Duration::from_secs(20);
/// Those of Apple's developer tools that CodeDrop starts by itself. Without the tools, each opens a dialog.
const APPLE_TOOLS: [&str; 12] =
    ["c++", "cc", "clang", "clang++", "clangd", "g++", "gcc", "git", "make", "pip3", "python3", "swift"];

/// Whether `program` only stands in for one that is not installed. It may be installed later, so a yes is not kept.
pub(crate) fn is_placeholder(program: &Path) -> bool {
    static REAL: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    let Some([prober, argument]) = program.to_str().and_then(|program| probe(std::env::consts::OS, program)) else {
        return false;
    };
    if REAL.lock().iter().any(|known| known == program) {
        return false;
    }
    let mut command = crate::command(prober, &std::env::temp_dir());
    command.arg(argument);
    let is_real = crate::job::output_of(command, PROBE_TIMEOUT).is_some();
    if is_real {
        REAL.lock().push(program.to_owned());
    }
    !is_real
}

/// For a program that may be a placeholder, a command that shows nothing and succeeds only if it is real.
fn probe<'a>(system: &str, program: &'a str) -> Option<[&'a str; 2]> {
    match system {
        "macos" => {
            let name = program.strip_prefix("/usr/bin/")?;
            APPLE_TOOLS.contains(&name).then_some(["/usr/bin/xcode-select", "-p"])
        }
        // The Store's real Python has the same path. With an argument, the placeholder fails and opens no window.
        "windows" => {
            let lower = program.to_ascii_lowercase().replace('/', r"\");
            lower.contains(r"\microsoft\windowsapps\python").then_some([program, "--version"])
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::probe;

    #[test]
    fn only_the_stores_python_and_apples_tools_are_probed() {
        let store = r"C:\Users\li\AppData\Local\Microsoft\WindowsApps\python.EXE";
        assert_eq!(probe("windows", store), Some([store, "--version"]));
        assert_eq!(probe("windows", r"C:\Python312\python.exe"), None);
        assert_eq!(probe("windows", r"C:\Users\li\AppData\Local\Microsoft\WindowsApps\pwsh.exe"), None);
        assert_eq!(probe("macos", "/usr/bin/git"), Some(["/usr/bin/xcode-select", "-p"]));
        assert_eq!(probe("macos", "/opt/homebrew/bin/git"), None);
        assert_eq!(probe("macos", "/usr/bin/grep"), None);
        assert_eq!(probe("linux", "/usr/bin/git"), None);
    }
}
