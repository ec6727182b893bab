//! The command that checks a project after a turn has changed it.

use codedrop_policy::Origin;
use codedrop_tools::View;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::{GuardedView, Workspace};

/// The scripts of `package.json` that check a project, the quickest first.
const SCRIPTS: [&str; 4] = ["typecheck", "check", "lint", "test"];
const LOCK_FILES: [(&str, &str); 2] = [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn")];
const BY_FILE: [(&str, &str); 4] = [
    ("Cargo.toml", "cargo check"),
    ("go.mod", "go vet ./..."),
    ("pytest.ini", "pytest -q"),
    ("conftest.py", "pytest -q"),
];

/// The command line that runs once after a turn that changed files.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct CheckCommand {
    /// The line that is in force.
    pub line: Option<String>,
    /// Where that line was set.
    pub origin: Option<Origin>,
    /// A line that suits what the project has.
    pub suggestion: Option<String>,
}

impl Workspace {
    /// The check command, with a suggestion for one.
    pub fn check_command(&self) -> CheckCommand {
        let view = GuardedView::new(self, &[]);
        let by_file = || BY_FILE.iter().find(|(file, _)| view.exists(file)).map(|(_, line)| (*line).to_owned());
        let by_pyproject = || view.text("pyproject.toml")?.contains("pytest").then(|| "pytest -q".to_owned());
        CheckCommand {
            line: self.config.run.check.clone(),
            origin: self.config.check_origin.clone(),
            suggestion: package_script(&view).or_else(by_file).or_else(by_pyproject),
        }
    }
}

fn package_script(view: &GuardedView<'_>) -> Option<String> {
    let package: Value = serde_json::from_str(&view.text("package.json")?).ok()?;
    // `npm init` writes a test script that only fails.
    let is_real =
        |name: &&str| package["scripts"][name].as_str().is_some_and(|line| !line.contains("no test specified"));
    let script = SCRIPTS.into_iter().find(is_real)?;
    let runner = LOCK_FILES.iter().find(|(file, _)| view.exists(file)).map_or("npm", |(_, runner)| runner);
    Some(format!("{runner} run {script}"))
}
