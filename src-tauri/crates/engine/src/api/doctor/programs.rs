//! The programs that tools use, as the tools would find them.

use codedrop_code::lsp::{Absent, choose};
use codedrop_files::Root;
use codedrop_process::{NoSandbox, Sandboxer, capture};

use crate::Result;
use crate::api::Engine;
use crate::view::{Error, ErrorCode, Finding};
use codedrop_host::logs::redacted;
use codedrop_project::RunSettings;
use codedrop_project::Workspace;

/// Each language, and a file's name in it.
const LANGUAGES: [(&str, &str); 5] =
    [("Python", "a.py"), ("TypeScript", "a.ts"), ("Rust", "a.rs"), ("Go", "a.go"), ("C/C++", "a.cpp")];

pub(super) fn git() -> Finding {
    capture(&["git", "--version"], &std::env::temp_dir()).map_or(Finding::GitMissing, |printed| {
        let printed = String::from_utf8_lossy(&printed);
        Finding::GitFound { version: codedrop_protocol::one_line(printed.trim_start_matches("git version"), 60) }
    })
}

/// With no project, it says whether the machine has one.
pub(super) fn sandbox(project: Option<&Workspace>) -> Finding {
    match project.map_or_else(|| Sandboxer::find(None), Workspace::sandboxer) {
        Ok(sandboxer) => Finding::SandboxProven { program: sandboxer.program().display().to_string() },
        Err(NoSandbox { obstacle, cause }) => Finding::SandboxAbsent { obstacle, cause: redacted(&cause) },
    }
}

/// With no project, it finds what a trusted one would get.
pub(super) fn language_servers(
    engine: &Engine,
    project: Option<&Workspace>,
    run: &RunSettings,
) -> Result<Vec<Finding>> {
    let elsewhere = Root::open(engine.data_dir()).map_err(|error| Error::new(ErrorCode::Io, error.to_string()))?;
    let (root, trusted) = project.map_or((&elsewhere, true), |workspace| (&workspace.root, workspace.policy.trusted));
    // rustup puts a `rust-analyzer` on the PATH whether or not the component is there.
    let is_hollow = |name: &str| {
        name == "rust-analyzer"
            && !run.language_servers.contains_key("rust")
            && capture(&[name, "--version"], engine.data_dir()).is_none()
    };
    let examine = |(language, file)| match choose(root, file, &run.language_servers, trusted).map(|server| server.name)
    {
        Ok(name) | Err(Absent::NeedsTrust(name)) if is_hollow(&name) => {
            Finding::ServerMissing { language, install: "rustup component add rust-analyzer" }
        }
        Ok(name) => Finding::ServerFound { language, name },
        Err(Absent::NeedsTrust(name)) => Finding::ServerUntrusted { language, name },
        Err(Absent::NotInstalled(install)) => Finding::ServerMissing { language, install },
        Err(Absent::Unset) => Finding::ServerOff { language },
        Err(Absent::Faulty { name, cause }) => {
            Finding::ServerFaulty { language, cause: redacted(&format!("run.languageServers.{name}: {cause}")) }
        }
    };
    Ok(LANGUAGES.map(examine).into())
}
