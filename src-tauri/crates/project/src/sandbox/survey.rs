//! Walks what a sandbox shows, by names alone, for what it must hide or keep read-only.

use std::collections::HashSet;
use std::fs::{self, FileType};
use std::path::{Path, PathBuf};

use codedrop_files::path;
use codedrop_policy::{Decision, Judge, Kind, Reason, Verdict, is_secret};
use codedrop_process::{Grant, Layout, is_build_output};
use rayon::prelude::*;

use super::{PROTECTED, SandboxTerms};
use crate::Workspace;

#[derive(Debug, PartialEq)]
pub(super) enum Finding {
    Granted(Grant),
    Hidden,
    /// A folder of installed packages.
    Dependencies,
    /// A writable folder that is neither build output, nor installed, nor listed.
    Sources,
    /// A repository's settings, which may hold a token.
    Settings,
}

type Findings = Vec<(PathBuf, Finding)>;

pub(super) struct Survey<'a> {
    workspace: &'a Workspace,
    layout: &'a Layout,
    judge: Judge<'a>,
    approved: Option<&'a Decision>,
    uncovered: HashSet<&'a str>,
    /// The folders that the user lets commands write to.
    listed: &'a [PathBuf],
    /// A program in one of these would be found by a command that runs outside.
    program_folders: Vec<PathBuf>,
    restricts_reads: bool,
    restricts_changes: bool,
}

/// What holds in a folder.
#[derive(Clone, Copy)]
struct Standing {
    writable: bool,
    /// The rules keep it from being changed, whatever the settings list.
    locked: bool,
    /// It is a package or a cache. Keys in it are samples and public certificates, which its code needs.
    installed: bool,
    /// It holds [sources](Finding::Sources).
    sources: bool,
}

impl<'a> Survey<'a> {
    pub fn new(workspace: &'a Workspace, terms: &SandboxTerms<'a>, layout: &'a Layout, listed: &'a [PathBuf]) -> Self {
        let judge = workspace.policy.judge(&[]);
        Self {
            workspace,
            layout,
            judge,
            approved: terms.approved,
            uncovered: terms.uncovered.iter().map(String::as_str).collect(),
            listed,
            program_folders: layout.program_folders(),
            restricts_reads: judge.restricts(Kind::Read),
            restricts_changes: judge.restricts(Kind::Change),
        }
    }

    /// Surveys the project, the `trees` outside it, and whatever else a `Read` rule could be about.
    pub fn all(&self, trees: &[PathBuf]) -> Findings {
        let root = &self.layout.root;
        let writable = self.layout.is_writable(root);
        let mut findings =
            self.inside(root, "", Standing { writable, locked: false, installed: false, sources: writable });
        findings.extend(writable.then(|| (root.clone(), Finding::Sources)));
        for tree in trees {
            findings.extend(self.outside(tree, true));
        }
        for ruled in self.judge.denied_outside_roots().iter().map(Path::new) {
            let Ok(real) = ruled.canonicalize() else { continue };
            if self.judge.denies_outside_read(&ruled.to_string_lossy()) {
                findings.push((real, Finding::Hidden));
                continue;
            }
            let beneath = self.layout.grants.keys().filter(|path| path.starts_with(&real) && **path != real);
            for shown in beneath.chain([&real]).filter(|path| self.layout.shows(path) && !path.starts_with(root)) {
                if self.judge.denies_outside_read(&shown.to_string_lossy()) {
                    findings.push((shown.clone(), Finding::Hidden));
                } else {
                    findings.extend(self.outside(shown, false));
                }
            }
        }
        findings
    }

    /// `folder` is `relative` in the project.
    fn inside(&self, folder: &Path, relative: &str, around: Standing) -> Findings {
        let mut findings = Findings::new();
        let mut folders = Vec::new();
        for (name, kind) in entries(folder) {
            let text = name.to_string_lossy();
            let relative = path::join(relative, &text);
            let place = self.workspace.place_at(&relative);
            let is_protected = PROTECTED.iter().any(|protected| text.eq_ignore_ascii_case(protected));
            let is_special = is_protected || !place.aliases.is_empty() || place.is_secret();
            // Undo covers no name that is not Unicode.
            let is_uncovered = self.uncovered.contains(relative.as_str()) || name.to_str().is_none();
            let has_rules = self.restricts_reads || self.restricts_changes || !self.listed.is_empty();
            if kind.is_file() && !is_special && !is_uncovered && !has_rules {
                continue;
            }
            let path = folder.join(&name);
            let holds_back = |decision: Decision| {
                let is_harmless = decision.reason == Reason::SecretFile && (kind.is_dir() || around.installed);
                decision.verdict != Verdict::Allow && !is_harmless && !self.is_approved(&decision)
            };
            if is_channel(kind) || (is_special || self.restricts_reads) && holds_back(self.judge.read(&place)) {
                let twins = self.workspace.root.twins(&relative).into_iter().map(|twin| self.layout.root.join(twin));
                findings.extend(twins.chain(path.canonicalize()).map(|path| (path, Finding::Hidden)));
                continue;
            } else if kind.is_symlink() {
                continue;
            }
            let locked = around.locked
                || is_protected
                || (is_special || self.restricts_changes) && holds_back(self.judge.change(&place));
            let is_listed =
                self.listed.iter().any(|listed| *listed == path || around.writable && path.starts_with(listed));
            let is_output = is_uncovered && kind.is_dir() && is_build_output(&text);
            let is_bytecode = kind.is_dir() && text == "__pycache__";
            let is_ordinary = (!is_uncovered || is_bytecode) && !self.program_folders.contains(&path);
            let writable = !locked && (is_listed || is_output || around.writable && is_ordinary);
            if writable != around.writable {
                findings.push((path.clone(), Finding::Granted(if writable { Grant::Write } else { Grant::Read })));
            }
            if text == ".git" {
                findings.push((path.join("config"), Finding::Settings));
            } else if kind.is_dir() {
                let is_dependencies = !around.installed && holds_dependencies(&path);
                findings.extend(is_dependencies.then(|| (path.clone(), Finding::Dependencies)));
                let sources = around.sources && writable && !is_output && !is_listed && !is_dependencies;
                findings.extend(sources.then(|| (path.clone(), Finding::Sources)));
                let installed = around.installed || is_dependencies || is_cache(&path);
                let leads_to_listed = self.listed.iter().any(|listed| listed.starts_with(&path));
                if !installed || self.restricts_reads || leads_to_listed {
                    folders.push((path, relative, Standing { writable, locked, installed, sources }));
                }
            }
        }
        let beneath =
            folders.par_iter().flat_map_iter(|(path, relative, standing)| self.inside(path, relative, *standing));
        findings.par_extend(beneath);
        findings
    }

    /// With `for_secrets` it looks for all that the project would hide, and otherwise only for what a rule denies.
    fn outside(&self, folder: &Path, for_secrets: bool) -> Findings {
        let mut findings = Findings::new();
        let mut folders = Vec::new();
        for (name, kind) in entries(folder) {
            let path = folder.join(&name);
            let text = path.to_string_lossy();
            let is_hidden = if for_secrets {
                is_channel(kind) || !kind.is_dir() && is_secret(&text)
            } else {
                self.judge.denies_outside_read(&text)
            };
            if path == self.layout.root {
                continue;
            } else if is_hidden {
                findings.extend(path.canonicalize().map(|real| (real, Finding::Hidden)));
            } else if !for_secrets {
                folders.extend(kind.is_dir().then_some(path));
            } else if PROTECTED.iter().any(|protected| name == *protected) && !kind.is_symlink() {
                findings.extend(self.layout.is_writable(&path).then(|| (path.clone(), Finding::Granted(Grant::Read))));
                findings.push((path.join("config"), Finding::Settings));
            } else if kind.is_dir() && holds_dependencies(&path) {
                findings.push((path, Finding::Dependencies));
            } else if kind.is_dir() && !is_cache(&path) {
                folders.push(path);
            }
        }
        findings.par_extend(folders.par_iter().flat_map_iter(|path| self.outside(path, for_secrets)));
        findings
    }

    /// A yes to a rule holds for all that the rule asks about, and any other for one file.
    fn is_approved(&self, decision: &Decision) -> bool {
        self.approved.is_some_and(|yes| {
            decision.verdict == Verdict::Ask
                && yes.reason == decision.reason
                && (matches!(yes.reason, Reason::Rule { .. }) || yes.subject == decision.subject)
        })
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = (std::ffi::OsString, FileType)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.file_name(), entry.file_type().ok()?)))
}

/// A socket, a named pipe or a device, each of which leads out of the sandbox.
fn is_channel(kind: FileType) -> bool {
    !kind.is_file() && !kind.is_dir() && !kind.is_symlink()
}

/// It goes by the name alone. A model could put any marker file beside a secret, to have that overlooked.
fn holds_dependencies(folder: &Path) -> bool {
    folder.ends_with("node_modules") || folder.ends_with("site-packages")
}

fn is_cache(folder: &Path) -> bool {
    folder.ends_with("__pycache__") || folder.ends_with("target") && folder.join("CACHEDIR.TAG").exists()
}
