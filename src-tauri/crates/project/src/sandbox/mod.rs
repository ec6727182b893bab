//! Derives from a project's rules and settings what its sandbox shows, hides and keeps read-only.

mod survey;

use std::path::{Path, PathBuf};

use codedrop_files::has_repository;
use codedrop_policy::{CONFIG_FOLDERS, Confinement, Decision, SandboxObstacle};
use codedrop_process::{Grant, Layout, NODE_CACHE, NoSandbox, Sandboxer, VITE_CACHES};
use survey::{Finding, Survey};

use crate::Workspace;
use crate::surroundings::home;

const PROTECTED: [&str; 4] = [".git", CONFIG_FOLDERS[0], CONFIG_FOLDERS[1], ".mcp.json"];
/// Each costs a mount, and the time for those grows with the square of their number.
const MAX_FINDINGS: usize = 1000;

/// What the engine knows of one command's sandbox.
pub struct SandboxTerms<'a> {
    /// Otherwise it may write only to build output and to the folders that the user lists.
    pub changes_project: bool,
    /// The project's paths that undo does not cover.
    pub uncovered: &'a [String],
    /// What the user has said yes to. The files that it asked about are not held back.
    pub approved: Option<&'a Decision>,
    /// CodeDrop's data folder.
    pub data: &'a Path,
    /// A folder in that, for a program that the command builds.
    pub scratch: Option<&'a Path>,
}

impl Workspace {
    /// The program that sandboxes this project's commands, or why none can.
    pub fn sandboxer(&self) -> Result<Sandboxer, NoSandbox> {
        let root = self.root.path();
        let sandboxer = Sandboxer::find(Some(root))?;
        if Path::new(home()).starts_with(root) {
            Err(SandboxObstacle::HoldsHome.into())
        } else if PROTECTED.iter().any(|name| root.join(name).is_symlink()) {
            Err(SandboxObstacle::ProtectedLink.into())
        } else {
            Ok(sandboxer)
        }
    }

    /// Where auto mode would run a command, as far as that is known without a walk through the project.
    pub fn confinement(&self) -> Confinement {
        match self.sandboxer() {
            Ok(_) => Confinement::Sandbox,
            Err(NoSandbox { obstacle, .. }) => Confinement::Unavailable { obstacle },
        }
    }

    /// The file system as a sandboxed command sees it.
    pub fn sandbox_layout(&self, terms: &SandboxTerms<'_>) -> Result<Layout, SandboxObstacle> {
        let root = self.root.path();
        let mut layout = Layout::new(root, if terms.changes_project { Grant::Write } else { Grant::Read });
        let writable = listed(root, &self.config.run.sandbox_write);
        let repository = root.ancestors().find(|folder| has_repository(folder));
        let git_folders = repository.map(git_folders).unwrap_or_default();

        // Other people's trees are searched for secrets as the project is. Toolchains are not.
        let mut trees = Vec::from_iter(writable.iter().filter_map(|folder| layout.expose(folder, Grant::Write)));
        let around = repository.filter(|top| !Path::new(home()).starts_with(top)).map(Path::to_owned);
        for folder in listed(root, &self.config.run.sandbox_read).iter().chain(&around) {
            trees.extend(layout.expose(folder, Grant::Read));
        }
        for folder in git_folders.iter().filter(|_| around.is_some()) {
            layout.expose(folder, Grant::Read);
        }
        layout.add_machine();

        let survey = Survey::new(self, terms, &layout, &writable);
        let findings = survey.all(&trees);
        let mounts = findings.iter().filter(|(_, finding)| matches!(finding, Finding::Granted(_) | Finding::Hidden));
        if mounts.count() > MAX_FINDINGS {
            return Err(SandboxObstacle::Crowded);
        }
        layout.unswept.extend(writable);
        let mut hidden = Vec::new();
        let mut dependencies = Vec::new();
        for (path, finding) in findings {
            match finding {
                Finding::Granted(grant) => drop(layout.grants.insert(path, grant)),
                Finding::Hidden => hidden.push(path),
                Finding::Dependencies => dependencies.push(path),
                Finding::Sources => _ = layout.sources.insert(path),
                Finding::Settings => layout.strip_credentials(&path),
            }
        }
        for name in PROTECTED.iter().filter(|_| terms.changes_project) {
            reserve(&mut layout, root.join(name), Grant::Read);
        }
        for folder in dependencies {
            add_caches(&mut layout, &folder);
            layout.unswept.insert(folder);
        }
        for folder in git_folders {
            // `.git` may be a file that names a folder of the project.
            if folder != root && layout.is_writable(&folder) {
                layout.grants.insert(folder.clone(), Grant::Read);
            }
            layout.strip_credentials(&folder.join("config"));
        }
        hidden.extend([terms.data, &self.config_dir].iter().filter_map(|folder| folder.canonicalize().ok()));
        for path in hidden {
            layout.hide(&path);
        }
        layout.hide_machine_secrets();
        if let Some(scratch) = terms.scratch {
            layout.expose(scratch, Grant::Write);
        }
        Ok(layout)
    }
}

/// The absolute paths of a setting's folders, each before those in it.
fn listed(root: &Path, typed: &[String]) -> Vec<PathBuf> {
    let absolute =
        |typed: &String| match typed.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            Some(rest) => PathBuf::from(format!("{}{rest}", home())),
            None => root.join(typed),
        };
    let mut folders: Vec<PathBuf> = typed.iter().map(|typed| absolute(typed).components().collect()).collect();
    folders.sort();
    folders
}

/// Where git keeps the repository whose top is `top`. For a worktree or a submodule, that is elsewhere.
fn git_folders(top: &Path) -> Vec<PathBuf> {
    let named_in = |file: PathBuf| {
        let text = crate::read_text(&file, "").ok()??;
        let folder = file.parent()?.join(text.trim().trim_start_matches("gitdir: ")).canonicalize().ok()?;
        folder.join("HEAD").is_file().then_some(folder)
    };
    let Some(own) = named_in(top.join(".git")).or_else(|| top.join(".git").canonicalize().ok()) else {
        return Vec::new();
    };
    named_in(own.join("commondir")).into_iter().chain([own]).collect()
}

fn reserve(layout: &mut Layout, path: PathBuf, grant: Grant) {
    layout.grants.insert(path.clone(), grant);
    layout.reserved.push(path);
}

/// Gives the tools that cache in a read-only `node_modules` folders of their own there.
fn add_caches(layout: &mut Layout, dependencies: &Path) {
    let Some(package) = dependencies.parent().filter(|_| dependencies.ends_with("node_modules")) else { return };
    let is_used = package.starts_with(&layout.root) || layout.root.starts_with(package);
    if !is_used || layout.is_writable(dependencies) {
        return;
    }
    let has = |name: &str| package.ancestors().any(|folder| folder.join("node_modules").join(name).exists());
    let of_vite = VITE_CACHES.into_iter().filter(|_| has("vite") || has("vitest"));
    for cache in of_vite.chain([NODE_CACHE]).map(|name| dependencies.join(name)) {
        let is_folder_or_absent = cache.symlink_metadata().ok().is_none_or(|meta| meta.is_dir());
        if is_folder_or_absent && !layout.is_writable(&cache) {
            reserve(layout, cache, Grant::Scratch);
        }
    }
}
