//! The project as one call may see it.

use std::cell::RefCell;

use codedrop_files::{Excerpt, Glob, Hash, Hits, Listing, Query};
use codedrop_policy::{Judge, Place};
use codedrop_tools::{Planned, Refusal, View};

use crate::view::{Decision, Reason, Verdict};
use crate::workspace::Workspace;

pub(crate) struct Guarded<'a> {
    workspace: &'a Workspace,
    judge: Judge<'a>,
    /// The questions to which the user said yes.
    pub granted: Vec<Decision>,
    /// What to say of a path that needed a yes and has none.
    pub refusal: Option<Refusal>,
    /// The files that were read, each with its hash if it is small enough to have one.
    pub read: RefCell<Vec<(String, Option<Hash>)>>,
}

impl<'a> Guarded<'a> {
    pub fn new(workspace: &'a Workspace, tool: &'a [&'a str]) -> Self {
        Self {
            workspace,
            judge: workspace.policy.judge(tool),
            granted: Vec::new(),
            refusal: None,
            read: RefCell::default(),
        }
    }

    pub fn decide(&self, typed: &str) -> Planned<(Place, Decision)> {
        let root = &self.workspace.root;
        let mut resolved = root.resolve(typed)?;
        resolved.aliases.extend(root.twins(&resolved.path));
        let place = self.workspace.place(resolved);
        let decision = self.judge.read(&place);
        Ok((place, decision))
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
pub(crate) fn denial(decision: &Decision) -> Refusal {
    let remedy = match decision.reason {
        Reason::Mode { .. } => "Call exit_plan_mode with your plan first.",
        Reason::NeedsTrust => "The user can trust it on the Permissions page, or with `codedrop projects trust`.",
        _ => "Do not try another way; ask the user if it is needed.",
    };
    Refusal::denied(format!("Denied: {}. {remedy}", codedrop_protocol::one_line(&decision.to_string(), 600)))
}

impl View for Guarded<'_> {
    fn read(&self, typed: &str, first: u64, last: Option<u64>) -> Planned<Excerpt> {
        let path = self.enter(typed)?;
        let excerpt = self.workspace.root.read(&path, first, last)?;
        self.read.borrow_mut().push((path, excerpt.hash.clone()));
        Ok(excerpt)
    }

    fn tree(&self, typed: &str, depth: usize, glob: Option<&Glob>, most_bytes: usize) -> Planned<(String, bool)> {
        let (workspace, judge) = (self.workspace, self.judge);
        let visible = |path: &str| judge.read(&workspace.place_at(path)).verdict != Verdict::Deny;
        Ok(workspace.root.tree(&self.enter(typed)?, &Listing { depth, glob, most_bytes, visible: &visible })?)
    }

    fn search(&self, typed: &str, pattern: &str, glob: Option<&Glob>) -> Planned<Hits> {
        let (workspace, judge, granted, start) = (self.workspace, self.judge, &self.granted, self.enter(typed)?);
        let visible = |path: &str| {
            let place = workspace.place_at(path);
            let decision = judge.read(&place);
            // A yes to a rule that asks about the folder holds for the files that the same rule asks about.
            let agreed = decision.verdict == Verdict::Ask && granted.iter().any(|yes| yes.reason == decision.reason);
            path == start || !place.is_secret() && (decision.verdict == Verdict::Allow || agreed)
        };
        Ok(workspace.root.search(&start, &Query { pattern, glob, visible: &visible })?)
    }
}
