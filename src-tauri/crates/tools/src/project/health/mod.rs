//! `project_health`: what the project's own files show to be missing or wrong. It runs nothing.

mod dependencies;

use std::sync::LazyLock;

use codedrop_files::path;
use codedrop_protocol::{Output, Rest, one_line};
use regex::Regex;

use crate::run::node;
use crate::run::toolchain::{self, Package, Toolchain};
use crate::{Files, Planned, View};

const MAX_PACKAGES: usize = 100;
const MAX_FINDINGS: usize = 12;
const MAX_NAMED: usize = 8;
const MAX_FILES_OPENED: usize = 300;
const CI_FILES: [&str; 8] = [
    ".github/workflows",
    ".gitlab-ci.yml",
    ".circleci",
    ".gitee",
    ".workflow",
    "Jenkinsfile",
    "azure-pipelines.yml",
    ".ci",
];

struct Finding {
    evidence: String,
    remedy: String,
}

/// What one area's checks saw.
#[derive(Default)]
struct Area {
    facts: Vec<String>,
    findings: Vec<Finding>,
}

impl Area {
    fn find(&mut self, evidence: impl Into<String>, remedy: impl Into<String>) {
        self.findings.push(Finding { evidence: evidence.into(), remedy: remedy.into() });
    }

    /// A finding about `names`, if there are any.
    fn find_any(&mut self, evidence: &str, names: &[impl AsRef<str>], remedy: &str) {
        if !names.is_empty() {
            self.find(format!("{evidence}: {}", named(names)), remedy);
        }
    }
}

struct Project<'a> {
    view: &'a dyn View,
    files: Files,
    packages: Vec<Package>,
    in_repository: bool,
}

pub(super) fn report(view: &dyn View) -> Planned<Output> {
    // This refuses if a rule or the user says no to the call, where `files` would only come back empty.
    view.tree(".", 1, None, 0)?;
    let files = view.files("");
    let packages = toolchain::among(&files.shown).into_iter().take(MAX_PACKAGES).collect();
    let project = Project { view, files, packages, in_repository: view.in_repository() };
    let areas = [
        ("Dependencies", dependencies::check(&project)),
        ("Tests", tests(&project)),
        ("Docs", docs(&project)),
        ("Configuration", configuration(&project)),
    ];
    let mut text = String::new();
    for (name, Area { facts, findings }) in &areas {
        text += &format!(
            "{name}: {}\n",
            if findings.is_empty() { "no finding".into() } else { format!("{} to mend", findings.len()) }
        );
        text.extend(facts.iter().map(|fact| format!("  {}.\n", one_line(fact, 600))));
        for Finding { evidence, remedy } in findings.iter().take(MAX_FINDINGS) {
            text += &format!("  - {}. Remedy: {}.\n", one_line(evidence, 600), one_line(remedy, 300));
        }
        text.extend((findings.len() > MAX_FINDINGS).then(|| format!("  … {} more\n", findings.len() - MAX_FINDINGS)));
    }
    let heading = format!("Checked {} files. Nothing was run, and no registry was asked.", project.files.shown.len());
    Ok(Output::from(heading).quote(text, Rest::Start { advice: "call project_health alone for the rest".into() }))
}

fn named(names: &[impl AsRef<str>]) -> String {
    let first = names.iter().take(MAX_NAMED).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if names.len() > MAX_NAMED { format!("{first} and {} more", names.len() - MAX_NAMED) } else { first }
}

impl Project<'_> {
    fn sources(&self) -> impl Iterator<Item = &String> {
        self.files.shown.iter().filter(|file| toolchain::is_source(file))
    }

    /// A file at the top whose name starts with one of `starts`, in any letter case.
    fn top_file(&self, starts: &[&str]) -> Option<&String> {
        let fits =
            |file: &&String| !file.contains('/') && starts.iter().any(|start| file.to_lowercase().starts_with(start));
        self.files.shown.iter().filter(fits).min_by_key(|file| file.len())
    }
}

fn tests(project: &Project<'_>) -> Area {
    let mut area = Area::default();
    let view = project.view;
    let by_name = |file: &&String| {
        let stem = path::name(file).rsplit_once('.').map_or("", |(stem, _)| stem);
        path::parent(file).split('/').any(|folder| ["test", "tests", "__tests__", "spec"].contains(&folder))
            || stem.starts_with("test_")
            || ["test", "tests"].contains(&stem)
            || ["_test", ".test", ".spec", "Test", "Tests"].iter().any(|end| stem.ends_with(end))
    };
    let (mut tests, others): (Vec<_>, Vec<_>) = project.sources().partition(by_name);
    let rust = others.into_iter().filter(|file| file.ends_with(".rs")).take(MAX_FILES_OPENED);
    tests.extend(
        rust.filter(|file| {
            view.text(file).is_some_and(|text| text.contains("#[cfg(test)]") || text.contains("#[test]"))
        }),
    );
    match (project.sources().count(), tests.len()) {
        (0, _) => area.facts.push("There is no source in a language that is checked".into()),
        (sources, 0) => {
            area.find(format!("None of the {sources} source files is a test"), "add tests, starting with the main path")
        }
        (sources, count) => area.facts.push(format!("{count} of {sources} source files hold tests")),
    }
    for package in project.packages.iter().filter(|package| package.toolchain == Toolchain::Node) {
        let own = |file: &&&String| {
            toolchain::JAVASCRIPT.contains(&toolchain::ending(file).as_str())
                && path::beneath(file, &package.folder).is_some()
        };
        let scripted = project.packages.iter().any(|other| {
            let related =
                path::beneath(&package.folder, &other.folder).or(path::beneath(&other.folder, &package.folder));
            related.is_some() && node::test_script(view, &other.folder).is_some()
        });
        if let Some(test) = tests.iter().find(own).filter(|_| !scripted) {
            area.find(format!("{} has no `test` script, though {test} is a test", package.manifest), "add the script");
        }
    }
    if !tests.is_empty() && view.exists(".git") && !CI_FILES.iter().any(|file| view.exists(file)) {
        area.find("No CI configuration, such as .github/workflows, runs the tests", "run them on every push");
    }
    area
}

fn docs(project: &Project<'_>) -> Area {
    static LINK: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\]\(([^)\s#?:%<]+)(?:#[^)\s]*)?\)").ok());
    let mut area = Area::default();
    let view = project.view;
    match project.top_file(&["readme"]).map(|readme| (readme, view.text(readme).unwrap_or_default())) {
        None => {
            area.find("There is no README", "add README.md: what the project is, and how to install, run and test it")
        }
        Some((readme, text)) if text.lines().filter(|line| !line.trim().is_empty()).count() < 3 => {
            area.find(
                format!("{readme} has under three lines of text"),
                "say how to install, run and test the project",
            );
        }
        Some((readme, text)) => area.facts.push(format!("{readme} has {} lines", text.lines().count())),
    }
    if project.top_file(&["license", "licence", "copying", "unlicense"]).is_none() {
        area.find("There is no LICENSE file", "add one if others may use the code");
    }
    let mut broken = Vec::new();
    for page in project.files.shown.iter().filter(|file| file.ends_with(".md")).take(MAX_FILES_OPENED) {
        let text = view.text(page).unwrap_or_default();
        let mut fenced = false;
        for (number, line) in (1..).zip(text.lines()) {
            fenced ^= line.trim_start().starts_with("```");
            let prose = line.split('`').step_by(2).filter(|_| !fenced);
            let targets = prose.flat_map(|prose| LINK.iter().flat_map(|link| link.captures_iter(prose)));
            // A site's own routes start with a slash, or have no ending.
            for target in targets
                .map(|link| link[1].to_owned())
                .filter(|target| !target.starts_with('/') && path::name(target).contains('.'))
            {
                if view.resolve(&path::join(path::parent(page), &target)).is_ok_and(|real| !view.exists(&real)) {
                    broken.push(format!("{page}:{number} -> {target}"));
                }
            }
        }
    }
    area.find_any("Links lead to files that do not exist", &broken, "mend or remove them");
    area
}

fn configuration(project: &Project<'_>) -> Area {
    let mut area = Area::default();
    let view = project.view;
    if !project.in_repository {
        area.find("The project is not in a git repository", "run `git init`");
    } else if view.exists(".git") && !view.exists(".gitignore") {
        area.find("There is no .gitignore", "add one for dependencies, build output and secrets");
    }
    area.find_any(
        "Files that may hold secrets are not ignored",
        &project.files.secrets,
        "add them to .gitignore, and replace any key that was committed",
    );
    if view.exists(".env") && !view.is_folder(".env") && project.top_file(&[".env.", ".env-", "env.example"]).is_none()
    {
        area.find("There is a .env, but no .env.example", "list the variables there, without their values");
    }
    let fetched = |file: &String| {
        let is_fetched = |folder: &&str| ["node_modules", "__pycache__", ".venv"].contains(&path::name(folder));
        path::ancestors(file).find(is_fetched).map(String::from)
    };
    let mut folders: Vec<_> = project.files.shown.iter().filter_map(fetched).collect();
    folders.dedup();
    area.find_any("Generated folders are not ignored", &folders, "add them to .gitignore");
    let markers =
        view.search(".", "^<{7} (HEAD|Updated upstream|ours)", None).map(|hits| hits.lines).unwrap_or_default();
    area.find_any("Merge conflicts are unresolved", &markers, "resolve them");
    for problem in view.configuration_problems() {
        area.find(problem, "ask the user to mend that file");
    }
    area
}
