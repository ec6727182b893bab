//! Puts the engine's questions to the user, and makes answers of what they type.
//!
//! An [`Asker`] has the words and the choices, so that every command asks alike. It reads no key: the interactive
//! terminal feeds it lines, and so does [`attend`]. Each sees to it that nothing typed before a question answers it.

mod attending;
mod editing;
mod offers;
pub mod picking;

use std::sync::Arc;

pub use attending::attend;
use codedrop_agent::slash::first_word;
use codedrop_engine::Engine;
use codedrop_engine::view::{Answer, Approval, ApprovalHead, Choice, Question, Reason, RewindChoice, Step};
use codedrop_words::{explained, mode_name, t, why};
use editing::Editing;
use offers::{Act, Menu, Offer};
use picking::Picking;

use crate::console::markdown::Markdown;
use crate::console::style::{BOLD, CYAN, DIM, FAINT, YELLOW, paint, wrap};
use crate::console::{Screen, keys, pastes};
use crate::render::{Page, failure};
use crate::session::{Interrupts, Session};

pub struct Asker {
    engine: Engine,
    interrupts: Arc<Interrupts>,
    /// Says who asks, and what the model said. In a conversation, that is on the screen already.
    introduces: bool,
    open: Option<Approval>,
    stage: Stage,
    editing: Editing,
}

/// What the next line answers.
#[derive(Default)]
enum Stage {
    #[default]
    Whole,
    Picking(Picking),
    Choosing(Menu),
}

impl Asker {
    pub fn new(session: &Session) -> Self {
        Self {
            engine: session.engine.clone(),
            interrupts: session.interrupts.clone(),
            introduces: false,
            open: None,
            stage: Stage::Whole,
            editing: Editing::default(),
        }
    }

    fn introducing(self) -> Self {
        Self { introduces: true, ..self }
    }

    /// The question that waits for an answer.
    pub fn question(&self) -> Option<&Approval> {
        self.open.as_ref()
    }

    /// What stands before the answer, while a question is open.
    pub fn prompt(&self) -> Option<String> {
        self.open.as_ref()?;
        Some(match &self.stage {
            Stage::Whole => t!("ask.short"),
            Stage::Picking(picking) => picking.prompt(),
            Stage::Choosing(menu) => t!("offer.number", prompt = menu.prompt, count = menu.offers.len()),
        })
    }

    pub fn close(&mut self) {
        self.open = None;
        self.stage = Stage::Whole;
    }

    /// Takes the open question down if it is not `first`: it has been revised or withdrawn.
    pub fn close_unless(&mut self, first: Option<&ApprovalHead>, screen: &mut Screen) {
        if self.open.as_ref().is_some_and(|open| first != Some(&open.head)) {
            self.close();
            screen.say(YELLOW, &t!("ask.withdrawn"));
        }
    }

    /// Shows a question, unless it has changed since `head` was read.
    pub fn open(&mut self, head: &ApprovalHead, screen: &mut Screen) {
        let Some(approval) = self.engine.approval(&head.id).ok().filter(|found| found.head == *head) else { return };
        screen.gap();
        if self.introduces {
            introduce(&approval, screen);
        }
        show(&approval, screen);
        show_hints(&approval.question, screen);
        self.open = Some(approval);
    }

    /// Takes a line that was typed at the prompt. If that closes the question, gives the answer to [submit](Self::submit).
    pub fn take(&mut self, typed: &str, screen: &mut Screen) -> Option<Answer> {
        screen.line(&keys::rows(&self.prompt()?, typed).join("\n"));
        let line = pastes::unfold(typed);
        let (word, rest) = first_word(line.trim());
        let word = word.to_lowercase();
        let answer = match (&self.stage, word.as_str()) {
            (Stage::Whole, _) => self.take_for_whole(&word, rest, screen),
            (_, "q") => self.go_back(screen),
            (Stage::Picking(_), _) => self.take_for_part(&word, rest, screen),
            (Stage::Choosing(menu), _) => match menu.offers.iter().find(|offer| offer.key == line.trim()) {
                Some(offer) => self.act(offer.act.clone(), screen),
                None => again(&t!("offer.again"), screen),
            },
        }?;
        self.close();
        screen.gap();
        Some(answer)
    }

    pub fn submit(&self, head: &ApprovalHead, answer: Answer, screen: &mut Screen) {
        if let Err(error) = self.engine.answer(&head.id, head.revision, answer) {
            screen.say(YELLOW, &explained(&error));
        }
    }

    fn take_for_whole(&mut self, word: &str, rest: &str, screen: &mut Screen) -> Option<Answer> {
        match keys::yes_or_no(word) {
            Some(true) => {
                let rewind = Some(RewindChoice { force: true, ..Default::default() });
                Some(Answer::Approve { choice: Choice { rewind, note: Some(rest.into()), ..Choice::default() } })
            }
            Some(false) => Some(Answer::Reject { note: rest.into() }),
            // A key stands alone, since a sentence may well begin with `a` or `trust`.
            None => {
                let key = if word == "always" { "a" } else { word };
                let offers = self.step().map(offers::for_step).unwrap_or_default();
                match offers.into_iter().find(|offer| offer.key == key && rest.is_empty()) {
                    Some(offer) => self.act(offer.act, screen),
                    None => again(&t!("ask.again"), screen),
                }
            }
        }
    }

    fn take_for_part(&mut self, word: &str, rest: &str, screen: &mut Screen) -> Option<Answer> {
        let Some(is_taken) = keys::yes_or_no(word) else { return again(&t!("ask.again"), screen) };
        let Stage::Picking(picking) = &mut self.stage else { return None };
        let answer = picking.take(is_taken, rest);
        if answer.is_none() {
            self.show_part(screen);
        }
        answer
    }

    fn act(&mut self, act: Act, screen: &mut Screen) -> Option<Answer> {
        let head = self.open.as_ref()?.head.clone();
        match act {
            Act::Approve(choice) => return Some(Answer::Approve { choice }),
            Act::Trust(fingerprint) => match self.engine.trust(&head.project?.id, &fingerprint) {
                Ok(()) => return Some(Answer::Approve { choice: Choice::default() }),
                Err(error) => screen.say(YELLOW, &explained(&error)),
            },
            Act::Pick => {
                self.stage = Stage::Picking(Picking::of(self.step()?)?);
                screen.say(DIM, &t!("pick.keys"));
                self.show_part(screen);
            }
            Act::Choose(menu) => {
                screen.gap();
                screen.lines(menu.offers.iter().flat_map(offer_rows));
                self.stage = Stage::Choosing(menu);
            }
            Act::Edit(target) => {
                self.stage = Stage::Whole;
                screen.draw(&[]);
                match self.editing.edit(&self.engine, &head, target, &self.interrupts) {
                    // Its new revision is opened like any question.
                    Ok(true) => self.close(),
                    Ok(false) => screen.say(DIM, &t!("edit.unchanged")),
                    Err(error) => screen.say(YELLOW, &t!("edit.failed", error = failure(&error))),
                }
            }
        }
        None
    }

    fn go_back(&mut self, screen: &mut Screen) -> Option<Answer> {
        self.stage = Stage::Whole;
        show_hints(&self.open.as_ref()?.question, screen);
        None
    }

    fn step(&self) -> Option<&Step> {
        if let Question::Step { step } = &self.open.as_ref()?.question { Some(step) } else { None }
    }

    fn show_part(&self, screen: &mut Screen) {
        if let (Stage::Picking(picking), Some(step)) = (&self.stage, self.step()) {
            screen.gap();
            screen.line(picking.page(step).text.trim_matches('\n'));
        }
    }
}

/// Says that a line was no answer.
fn again(advice: &str, screen: &mut Screen) -> Option<Answer> {
    screen.say(YELLOW, advice);
    None
}

fn introduce(Approval { head, question }: &Approval, screen: &mut Screen) {
    match (&head.project, &head.asker.name) {
        (Some(project), Some(who)) => screen.say(BOLD, &t!("ask.heading", who, project = project.name)),
        (Some(project), None) => screen.say(BOLD, &t!("ask.reply_heading", project = project.name)),
        (None, _) => {}
    }
    if let Question::Step { step } = question {
        for line in step.said.lines() {
            screen.say(FAINT, &format!("> {line}"));
        }
    }
}

fn show(approval: &Approval, screen: &mut Screen) {
    let mut page = Page::for_questions();
    match &approval.question {
        Question::Step { step } => page.step(step),
        Question::Undo { preview } => page.rewind(preview),
        Question::Pair { name, code } => return screen.say(BOLD, &t!("ask.pair", name, code)),
        Question::Plan { plan, mode } => {
            screen.lines(Markdown::whole(plan));
            screen.gap();
            return screen.say(YELLOW, &t!("ask.plan", mode = mode_name(*mode)));
        }
    }
    // A call that only a rule asks about has nothing else to show.
    if page.text.is_empty() {
        screen.say(BOLD, &approval.head.subject)
    } else {
        screen.line(page.text.trim_matches('\n'))
    }
}

/// Why the user is asked, and what they can answer.
fn show_hints(question: &Question, screen: &mut Screen) {
    let mut offers = Vec::new();
    screen.gap();
    match question {
        Question::Step { step } => {
            // The mode is no news.
            for reason in step.reasons.iter().filter(|decision| !matches!(decision.reason, Reason::Mode { .. })) {
                screen.say(DIM, &t!("step.because", reason = why(reason)));
            }
            offers = offers::for_step(step);
        }
        Question::Undo { preview } if !preview.conflicts.is_empty() => screen.say(YELLOW, &t!("ask.force")),
        Question::Undo { .. } | Question::Plan { .. } => {}
        Question::Pair { .. } => return,
    }
    let (long, brief): (Vec<_>, Vec<_>) = offers.iter().partition(|offer| offer.approves());
    let mut keys = vec![hint("y", &t!("ask.yes")), hint("n", &t!("ask.no"))];
    keys.extend(brief.into_iter().map(|offer| hint(&offer.key, &offer.about)));
    screen.lines(wrap(&keys.join(&paint(DIM, " · ")), "", "  "));
    screen.lines(long.into_iter().flat_map(offer_rows));
}

fn hint(key: &str, about: &str) -> String {
    format!("{} {}", paint(CYAN, key), paint(DIM, about))
}

fn offer_rows(offer: &Offer) -> Vec<String> {
    wrap(&hint(&offer.key, &offer.about), "", "  ")
}
