//! The project as one call may see it.

use std::cell::RefCell;
use std::path::PathBuf;

use codedrop_files::{Excerpt, Glob, Hits, Kind, Listing, Query, Walker, decode, path};
use codedrop_policy::{Decision, Judge, Place, Reason, Verdict};
use codedrop_tools::{Files, Planned, Refusal, View};

use crate::workspace::Workspace;

const MAX_TEXT_BYTES: u64 = 4 << 20;

/// The [`View`] that tools are given. It judges each path again as it is used, so no tool can forget a rule.
pub struct GuardedView<'a> {
    workspace: &'a Workspace,
    judge: Judge<'a>,
    /// The questions to which the user said yes.
    pub granted: Vec<Decision>,
    /// What to say of a path that needed a yes and has none.
    pub refusal: Option<Refusal>,
    /// What was read, by resolved path.
    pub read: RefCell<Vec<(String, Excerpt)>>,
    /// Where the call's command may build a program.
    pub scratch_file: Option<PathBuf>,
    /// For a command's check: what the conversation has staged, and what to add to the result.
    pub staged: RefCell<Vec<String>>,
    pub remarks: RefCell<Vec<String>>,
}

impl<'a> GuardedView<'a> {
    pub fn new(workspace: &'a Workspace, tool: &'a [&'a str]) -> Self {
        Self {
            workspace,
            judge: workspace.policy.judge(tool),
            granted: Vec::new(),
            refusal: None,
            read: RefCell::default(),
            scratch_file: None,
            staged: RefCell::default(),
            remarks: RefCell::default(),
        }
    }

    /// The place that a typed path leads to, under all its names.
    pub fn place(&self, typed: &str) -> Planned<Place> {
        let root = &self.workspace.root;
        let mut resolved = root.resolve(typed)?;
        resolved.aliases.extend(root.twins(&resolved.path));
        Ok(self.workspace.place(resolved))
    }

    /// The place of a file that a command names, which need not resolve.
    pub fn operand(&self, path: &str) -> Place {
        self.place(path).unwrap_or_else(|_| self.workspace.place_at(path))
    }

    /// The place that a typed path leads to, and whether it may be read.
    pub fn decide(&self, typed: &str) -> Planned<(Place, Decision)> {
        let place = self.place(typed)?;
        let decision = self.judge.read(&place);
        Ok((place, decision))
    }

    /// Why a file may not go to the model with nobody asked, as one in a request does. A secret never may.
    pub fn withheld(&self, path: &str) -> Option<Refusal> {
        let why = match self.decide(path) {
            Err(refusal) => return Some(refusal),
            Ok((_, decision)) if decision.verdict != Verdict::Allow => decision.to_string(),
            Ok((place, _)) if place.is_secret() => "it may hold secrets".into(),
            Ok(_) => return None,
        };
        Some(Refusal::denied(format!("`{}` is left out, because {why}.", codedrop_protocol::one_line(path, 300))))
    }

    fn objection(&self, path: &str, changes: bool) -> Option<Decision> {
        let place = self.operand(path);
        self.judge.file_objection(|judge| if changes { judge.change(&place) } else { judge.read(&place) })
    }

    fn shows_place(&self, place: &Place) -> bool {
        !place.is_secret() && self.judge.apart_from_tool(|judge| judge.read(place)).verdict == Verdict::Allow
    }

    fn enter(&self, typed: &str) -> Planned<String> {
        let (place, decision) = self.decide(typed)?;
        match (decision.verdict, &self.refusal) {
            (Verdict::Allow, _) => Ok(place.path),
            (Verdict::Ask, _) if self.granted.contains(&decision) => Ok(place.path),
            (Verdict::Ask, Some(refusal)) => Err(refusal.clone()),
            _ => Err(denial(&decision)),
        }
    }
}

/// What a model is told of a decision against it.
pub fn denial(decision: &Decision) -> Refusal {
    let remedy = match decision.reason {
        Reason::Mode { .. } => "Call exit_plan_mode with your plan first.",
        Reason::SecretFile => "Leave it out.",
        Reason::NeedsTrust => "The user can trust it on the Permissions page, or with `codedrop projects trust`.",
        _ => "Do not try another way; ask the user if it is needed.",
    };
    Refusal::denied(format!("Denied: {}. {remedy}", codedrop_protocol::one_line(&decision.to_string(), 600)))
}

impl View for GuardedView<'_> {
    fn read(&self, typed: &str, first: u64, last: Option<u64>) -> Planned<Excerpt> {
        let path = self.enter(typed)?;
        let excerpt = self.workspace.root.read(&path, first, last)?;
        self.read.borrow_mut().push((path, excerpt.clone()));
        Ok(excerpt)
    }

    fn tree(&self, typed: &str, depth: usize, glob: Option<&Glob>, most_bytes: usize) -> Planned<(String, bool)> {
        let Self { workspace, judge, .. } = self;
        let visible = |path: &str| judge.read(&workspace.place_at(path)).verdict != Verdict::Deny;
        Ok(workspace.root.tree(&self.enter(typed)?, &Listing { depth, glob, most_bytes, visible: &visible })?)
    }

    fn search(&self, typed: &str, pattern: &str, glob: Option<&Glob>) -> Planned<Hits> {
        let Self { workspace, judge, granted, .. } = self;
        let start = self.enter(typed)?;
        let visible = |path: &str| {
            let place = workspace.place_at(path);
            let decision = judge.read(&place);
            // A yes to a rule that asks about the folder holds for the files that the same rule asks about.
            let agreed = decision.verdict == Verdict::Ask && granted.iter().any(|yes| yes.reason == decision.reason);
            path == start || !place.is_secret() && (decision.verdict == Verdict::Allow || agreed)
        };
        Ok(workspace.root.search(&start, &Query { pattern, glob, visible: &visible })?)
    }

    fn resolve(&self, typed: &str) -> Planned<String> {
        let (place, decision) = self.decide(typed)?;
        if decision.verdict == Verdict::Deny { Err(denial(&decision)) } else { Ok(place.path) }
    }

    fn exists(&self, path: &str) -> bool {
        self.workspace.root.absolute(path).exists()
    }

    fn is_folder(&self, path: &str) -> bool {
        self.workspace.root.absolute(path).is_dir()
    }

    fn files(&self, folder: &str) -> Files {
        let mut files = Files::default();
        for found in Walker::new(&self.workspace.root).walk(folder).into_iter().filter(|found| !found.ignored) {
            if files.withheld.last().is_some_and(|above| path::beneath(&found.path, above).is_some()) {
                continue;
            }
            let place = self.workspace.place_at(&found.path);
            let decision = self.judge.apart_from_tool(|judge| judge.read(&place));
            // Only a file holds secrets: a folder named `credentials` or `.env` is judged by what is in it.
            let secret = place.is_secret() && found.kind != Kind::Folder;
            let ruled = decision.verdict != Verdict::Allow && decision.reason != Reason::SecretFile;
            if secret || ruled {
                files.secrets.extend((!ruled).then(|| found.path.clone()));
                files.withheld.push(found.path);
            } else if found.kind == Kind::File {
                files.shown.push(found.path);
            }
        }
        files
    }

    fn shows(&self, path: &str) -> bool {
        self.shows_place(&self.workspace.place_at(path))
    }

    fn text(&self, path: &str) -> Option<String> {
        let (place, _) = self.decide(path).ok().filter(|(place, _)| self.shows_place(place))?;
        let text = decode(&self.workspace.root.bytes(&place.path, MAX_TEXT_BYTES).ok()?, None);
        (!text.contains('\0')).then(|| text.trim_start_matches('\u{feff}').to_owned())
    }

    fn check_change(&self, path: &str) -> Planned<()> {
        let denied = self.objection(path, true).filter(|decision| decision.verdict == Verdict::Deny);
        denied.map_or(Ok(()), |decision| Err(denial(&decision)))
    }

    fn is_ordinary(&self, path: &str) -> bool {
        self.objection(path, false).or_else(|| self.objection(path, true)).is_none()
    }

    fn in_repository(&self) -> bool {
        self.workspace.root.path().ancestors().any(codedrop_files::has_repository)
    }

    fn program(&self, name: &str) -> Option<PathBuf> {
        codedrop_process::find_program(name, self.workspace.root.path()).ok()
    }

    fn scratch_file(&self) -> Option<String> {
        Some(self.scratch_file.as_ref()?.to_str()?.into())
    }

    fn staged(&self) -> Vec<String> {
        self.staged.borrow().clone()
    }

    fn note_staged(&self, files: Vec<String>) {
        self.staged.replace(files);
    }

    fn remark(&self, sentence: String) {
        self.remarks.borrow_mut().push(sentence);
    }

    fn configuration_problems(&self) -> Vec<String> {
        self.workspace.prompt_file_problems()
    }
}
