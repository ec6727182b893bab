//! The one place where an effect is decided, and where the user is asked.

pub(super) mod always;
mod question;

use codedrop_history::Locked;
use codedrop_policy::{Access, Author, Ruling};
use codedrop_project::{GuardedView, Workspace, denial};
use codedrop_tools::{Planned, Refusal};
use question::{OpenQuestion, Waking};

use super::outcome::{CallOutcome, Performed};
use crate::Result;
use crate::services::Services;
use crate::services::approvals::{ProposedTexts, nothing_to_edit};
use crate::store::Conversation;
use crate::view::{Amendment, Choice, Decision, Error, ErrorCode, Question, Step, Verdict};

/// Plans, decides, asks, and judges again after the yes.
///
/// Whatever reads for a model, writes, runs or connects does so inside [`Gate::authorize`], with the [`Authorized`] that
/// nothing else can make. An effect gives two closures. `plan` says what it would do, as data, and may be called any
/// number of times. `perform` is called at most once, with a plan that was made from the disk and the rules of that
/// very moment, and that equals the one which the user saw.
///
/// A question may wait for hours. So while it asks, the gate keeps only the plan's fingerprint, and holds no lock.
/// The user's edit is no yes: the proposal keeps it for its next plan, and that plan is judged and shown like any other.
pub(super) struct Gate<'a> {
    pub services: &'a Services,
    pub conversation: &'a Conversation,
    pub turn: &'a str,
    pub author: Author,
    /// Otherwise whatever would be asked is denied.
    pub attended: bool,
    /// The model's own sentence, for the dialog.
    pub said: String,
    pub caller: &'a dyn GateCaller,
}

/// What the gate needs of whoever comes to it: a running turn, or an undo that a page asks for.
pub(super) trait GateCaller {
    /// The project and its rules as they are at this moment.
    fn load(&self, author: Author) -> Result<Workspace>;

    /// Refuses whatever acts, if the text of the calls cannot be relied on.
    fn may_act(&self) -> Planned<()> {
        Ok(())
    }

    /// Why nothing may be asked any more.
    fn withdrawal(&self) -> Option<&'static str> {
        None
    }

    /// What the user had ticked and typed when this was last asked.
    fn take_draft(&self) -> Option<serde_json::Value> {
        None
    }

    /// Records all that came before a question, so that whoever sees the question can show that first.
    fn prepare_to_ask(&self) -> Result<()> {
        Ok(())
    }

    /// Is told when a question is posted, and when it is over.
    fn set_waiting(&self, waiting: bool) -> Result<()>;

    /// Is told what the user typed beside their yes.
    fn hear_note(&self, _note: Option<&str>) {}
}

/// What a kind of effect adds to its accesses. The unit type suits an effect that its accesses describe in full.
pub(super) trait Proposal {
    /// It is planned and performed under the project's lock, so that no other writer comes between the two.
    const WRITES_FILES: bool = false;

    /// Differs for two plans with equal accesses that the user would tell apart.
    fn fingerprint(&self) -> String {
        String::new()
    }

    /// Is called only when somebody is asked. `step` has the reasons, the rules and the paths that are read.
    fn question(&self, step: Step, _workspace: &Workspace, _rulings: &[Vec<Ruling>]) -> Question {
        Question::Step { step }
    }

    /// Names the question in a list, where the first subject that asks would not.
    fn subject(&self) -> Option<String> {
        None
    }

    /// Whether the user has answered `asked` already, along with an earlier question.
    fn was_answered(&self, _asked: &Decision) -> bool {
        false
    }

    /// The paths whose change on disk makes the gate plan again while it asks.
    fn watched_paths(&self) -> Vec<&str> {
        Vec::new()
    }

    /// The texts that the user may edit. Is called only when somebody is asked.
    fn texts(&self, _workspace: &Workspace) -> ProposedTexts {
        ProposedTexts::new()
    }

    /// Keeps the user's edit, so that later plans have it. One that could not be planned, or is denied, is refused.
    fn amend(&self, _workspace: &Workspace, _amendment: Amendment) -> Result<()> {
        Err(nothing_to_edit())
    }

    /// Whether it holds an edit that the user has not said yes to. It then asks, even if the rules would allow it.
    fn has_unapproved_edit(&self) -> bool {
        false
    }
}

impl Proposal for () {}

/// All that one call would do.
#[derive(Clone, PartialEq)]
pub(super) struct CallAccesses {
    /// Its tool's name and aliases, which rules may use.
    pub names: Vec<String>,
    pub accesses: Vec<Access>,
}

/// A plan for one call, or for the file changes of one step.
pub(super) struct Proposed<P> {
    pub calls: Vec<CallAccesses>,
    pub proposal: P,
}

/// A plan that failed. Its own accesses are judged too, since its error may quote a file.
pub(super) struct Unplanned {
    /// Up to the call that failed, which is the last.
    pub calls: Vec<CallAccesses>,
    pub refusal: Refusal,
}

impl<E: Into<Refusal>> From<E> for Unplanned {
    fn from(refusal: E) -> Self {
        Self { calls: Vec::new(), refusal: refusal.into() }
    }
}

/// Why nothing was performed, or how performing failed.
pub(super) struct Refused {
    /// The call that this is about, by its place in the plan.
    pub call: usize,
    pub outcome: CallOutcome,
}

impl Refused {
    fn first(outcome: impl Into<CallOutcome>) -> Self {
        Self { call: 0, outcome: outcome.into() }
    }
}

impl From<Refused> for CallOutcome {
    fn from(refused: Refused) -> Self {
        refused.outcome
    }
}

/// A plan that no rule denies, with a ruling for each access of each call.
pub(super) struct Judged<P> {
    pub calls: Vec<CallAccesses>,
    pub proposal: P,
    pub rulings: Vec<Vec<Ruling>>,
}

impl<P> Judged<P> {
    /// The rulings that ask, each with its call's place in the plan and its access.
    fn asked(&self) -> impl Iterator<Item = (usize, &Access, &Ruling)> {
        let calls = self.calls.iter().zip(&self.rulings).enumerate();
        let each = calls.flat_map(|(at, (call, rulings))| {
            call.accesses.iter().zip(rulings).map(move |(access, ruling)| (at, access, ruling))
        });
        each.filter(|(.., ruling)| ruling.decision.verdict == Verdict::Ask)
    }
}

impl<P: Proposal> Judged<P> {
    fn must_ask(&self) -> bool {
        self.proposal.has_unapproved_edit()
            || self.asked().any(|(.., ruling)| !self.proposal.was_answered(&ruling.decision))
    }
}

/// The user's yes.
pub(super) struct Yes {
    pub choice: Choice,
    /// The step that they were shown. It is empty for a question of another kind.
    pub step: Step,
}

/// Leave to perform one plan, now.
pub(super) struct Authorized<'a, P> {
    pub workspace: &'a Workspace,
    pub proposal: P,
    pub rulings: Vec<Vec<Ruling>>,
    /// `None` if nobody had to be asked.
    pub yes: Option<Yes>,
    /// Being private, it also keeps anyone else from making an `Authorized`.
    locked: Option<&'a Locked<'a>>,
}

impl<'a, P> Authorized<'a, P> {
    /// The strictest decision about the plan's call at `at`.
    pub fn decision(&self, at: usize) -> Option<Decision> {
        Decision::strictest(self.rulings.get(at)?.iter().map(|ruling| ruling.decision.clone()))
    }

    /// The project as the tool with these `names` may see it, the paths that the user has just allowed included.
    pub fn view(&self, names: &'a [&'a str]) -> GuardedView<'a> {
        let decisions = self.rulings.iter().flatten().map(|ruling| ruling.decision.clone());
        let mut view = GuardedView::new(self.workspace, names);
        view.granted = decisions.filter(|decision| decision.verdict == Verdict::Ask).collect();
        view
    }

    /// The project's history, under the lock that the plan was made under.
    pub fn history(&self) -> Performed<&'a Locked<'a>> {
        self.locked.ok_or_else(|| CallOutcome::error("This tool may not write files."))
    }
}

impl Gate<'_> {
    /// Performs what `plan` gives, once the rules or the user allow it.
    pub fn authorize<P: Proposal, T>(
        &self,
        plan: impl Fn(&Workspace) -> std::result::Result<Proposed<P>, Unplanned>,
        perform: impl FnOnce(Authorized<'_, P>) -> Performed<T>,
    ) -> std::result::Result<T, Refused> {
        let mut question: Option<OpenQuestion> = None;
        loop {
            let waking = question.as_ref().map(|open| open.wait(self)).transpose()?;
            // An editor waits for the end of this round, by when the question shows its edit.
            let (choice, _editor) = match (waking, &mut question) {
                (Some(Waking::Yes(choice)), _) => (Some(choice), None),
                (Some(Waking::Edit(amendment, editor)), Some(open)) => {
                    drop(editor.send(self.amend(open, &plan, amendment)));
                    (None, Some(editor))
                }
                _ => (None, None),
            };
            // Otherwise the files or the user's edits have changed, and the question must follow them.
            let may_perform = question.is_none() || choice.is_some();
            let mut fail = |refused: Refused| match &mut question {
                Some(open) if !may_perform => {
                    open.show_problem(&refused.outcome);
                    Ok(())
                }
                _ => Err(refused),
            };
            let workspace = match self.load() {
                Ok(workspace) => workspace,
                Err(error) => {
                    fail(Refused::first(error))?;
                    continue;
                }
            };
            let history = self.services.database.history(&workspace);
            let locked =
                (P::WRITES_FILES && may_perform).then(|| history.lock()).transpose().map_err(Refused::first)?;
            let judged = match self.judge(&workspace, plan(&workspace)) {
                Ok(judged) => judged,
                Err(refused) => {
                    fail(refused)?;
                    continue;
                }
            };
            let yes = match (question.take(), choice) {
                (None, _) if !judged.must_ask() => None,
                (Some(open), Some(choice)) if open.shows(&judged) => {
                    Some(open.close(self, choice).map_err(Refused::first)?)
                }
                (open, _) => {
                    drop(locked);
                    question = Some(match open {
                        Some(open) => open.follow(self, &workspace, &judged),
                        None => OpenQuestion::post(self, &workspace, &judged)?,
                    });
                    continue;
                }
            };
            let Judged { proposal, rulings, .. } = judged;
            let authorized = Authorized { workspace: &workspace, proposal, rulings, yes, locked: locked.as_ref() };
            return perform(authorized).map_err(Refused::first);
        }
    }

    /// Authorizes and performs one call, and adds the decision about it to its outcome.
    pub fn run<P: Proposal>(
        &self,
        plan: impl Fn(&Workspace) -> std::result::Result<Proposed<P>, Unplanned>,
        perform: impl FnOnce(Authorized<'_, P>) -> Performed,
    ) -> Performed {
        let outcome = self.authorize(plan, |authorized| {
            let decision = authorized.decision(0);
            Ok(perform(authorized).unwrap_or_else(|failed| failed).because(decision.as_ref()))
        });
        Ok(outcome?)
    }

    /// Has the plan as it is now keep the user's edit.
    fn amend<P: Proposal>(
        &self,
        open: &mut OpenQuestion,
        plan: impl Fn(&Workspace) -> std::result::Result<Proposed<P>, Unplanned>,
        amendment: Amendment,
    ) -> Result<()> {
        let workspace = self.load()?;
        let judged = self.judge(&workspace, plan(&workspace));
        let judged = judged.map_err(|refused| Error::new(ErrorCode::Stale, refused.outcome.output.render()))?;
        judged.proposal.amend(&workspace, amendment)?;
        open.note_edit(&judged);
        // This stores the edit, for a restart.
        self.caller.set_waiting(true)
    }

    fn load(&self) -> Result<Workspace> {
        Ok(self.caller.load(self.author)?.require_valid_settings()?)
    }

    /// Rules on each access of a plan, and refuses one that failed or is denied. This allows nothing to be performed.
    pub fn judge<P>(
        &self,
        workspace: &Workspace,
        planned: std::result::Result<Proposed<P>, Unplanned>,
    ) -> std::result::Result<Judged<P>, Refused> {
        let (calls, proposal) = match planned {
            Ok(Proposed { calls, proposal }) => (calls, Ok(proposal)),
            Err(Unplanned { calls, refusal }) => (calls, Err(refusal)),
        };
        let mut rulings = Vec::new();
        for (at, call) in calls.iter().enumerate() {
            rulings.push(self.rule(workspace, call).map_err(|outcome| Refused { call: at, outcome })?);
        }
        let refusal = match proposal {
            Ok(proposal) => return Ok(Judged { calls, proposal, rulings }),
            Err(refusal) => refusal,
        };
        // Even the news that a search text is absent says something of a file.
        let mut failed =
            calls.last().into_iter().flat_map(|call| &call.accesses).zip(rulings.pop().unwrap_or_default());
        let unread = failed
            .find(|(access, ruling)| matches!(access, Access::Read(_)) && ruling.decision.verdict == Verdict::Ask);
        let outcome = unread.map_or(refusal.into(), |(_, Ruling { decision, .. })| {
            let said = format!(
                "This cannot be done, and no more is said because {decision}. Read the file first, which asks the user."
            );
            CallOutcome::denied(said).because(Some(&decision))
        });
        Err(Refused { call: calls.len().saturating_sub(1), outcome })
    }

    fn rule(&self, workspace: &Workspace, CallAccesses { names, accesses }: &CallAccesses) -> Performed<Vec<Ruling>> {
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let rulings: Vec<_> = accesses.iter().map(|access| workspace.judge(&names, access, self.author)).collect();
        if let Some(Ruling { decision, .. }) = rulings.iter().find(|ruling| ruling.decision.verdict == Verdict::Deny) {
            return Err(CallOutcome::from(denial(decision)).because(Some(decision)));
        }
        if accesses.iter().zip(&rulings).any(|(access, ruling)| access.acts(ruling)) {
            self.caller.may_act()?;
        }
        Ok(rulings)
    }
}
