//! What the user can answer to a step, besides yes and no.

use codedrop_engine::view::{Choice, Reach, Scope, Step, Warning, WiderRule};
use codedrop_protocol::one_line;
use codedrop_words::t;

use super::editing::Target;
use super::picking::Picking;

const MAX_COMMAND_CHARS: usize = 100;

/// A word to type, and what comes of it.
#[derive(Clone)]
pub struct Offer {
    pub key: String,
    pub about: String,
    pub act: Act,
}

#[derive(Clone)]
pub enum Act {
    Approve(Choice),
    /// Trusts what the project asks for, which has this fingerprint, and approves.
    Trust(String),
    Pick,
    Edit(Target),
    /// Asks which of several numbered offers is meant.
    Choose(Menu),
}

#[derive(Clone)]
pub struct Menu {
    pub prompt: String,
    pub offers: Vec<Offer>,
}

impl Offer {
    fn new(key: &str, about: String, act: Act) -> Self {
        Self { key: key.into(), about, act }
    }

    /// Whether it ends the question, and so must say in full what it allows.
    pub fn approves(&self) -> bool {
        matches!(self.act, Act::Approve(_) | Act::Trust(_))
    }
}

fn menu(prompt: String, entries: impl IntoIterator<Item = (String, Act)>) -> Act {
    let offers = entries.into_iter().zip(1..).map(|((about, act), number)| Offer::new(&number.to_string(), about, act));
    Act::Choose(Menu { prompt, offers: offers.collect() })
}

pub fn for_step(step: &Step) -> Vec<Offer> {
    let pick = Picking::of(step).map(|_| Offer::new("p", t!("offer.pick"), Act::Pick));
    let always = Choice { always: Some(Scope::Conversation), ..Choice::default() };
    let always = Offer::new("a", t!("offer.always", rules = step.rules.join(", ")), Act::Approve(always));
    let always = Some(always).filter(|_| !step.rules.is_empty());
    [edit(step), pick, rules(step), for_task(step), always, trust(step)].into_iter().flatten().collect()
}

fn edit(step: &Step) -> Option<Offer> {
    let files = step.editable.iter().map(|path| (path.clone(), Target::File(path.clone())));
    let set_aside = step.warnings.iter().filter_map(|warning| match warning {
        Warning::EditSetAside { path } => Some((t!("offer.set_aside", path), Target::SetAside(path.clone()))),
        _ => None,
    });
    let commands = step.commands.iter().enumerate().map(|(index, command)| {
        (format!("$ {}", one_line(&command.line, MAX_COMMAND_CHARS)), Target::Command(index, command.line.clone()))
    });
    let mut targets: Vec<_> =
        files.chain(set_aside).chain(commands).map(|(about, target)| (about, Act::Edit(target))).collect();
    let act = if targets.len() > 1 { menu(t!("offer.edit.which"), targets) } else { targets.pop()?.1 };
    Some(Offer::new("e", t!("offer.edit"), act))
}

/// One key for all that is like this step, until the task ends: any edit, and its programs with any arguments.
fn for_task(step: &Step) -> Option<Offer> {
    let mut choice = Choice { accept_edits: Some(step.may_accept_edits), ..Choice::default() };
    let mut allowed = Vec::from_iter(step.may_accept_edits.then(|| t!("reach.edits")));
    if step.is_ordinary() && !step.commands.is_empty() && !step.rules.is_empty() {
        let programs: Vec<_> = step.wider.iter().filter(|wider| wider.reach == Reach::AnyArguments).collect();
        let chosen: Vec<_> = programs.iter().map(|wider| wider.rule.clone()).collect();
        let is_edit = |rule: &String| step.may_accept_edits && rule.starts_with("Edit(");
        allowed.extend(programs.into_iter().map(reach));
        allowed.extend(step.rules_with(&chosen).into_iter().filter(|rule| !chosen.contains(rule) && !is_edit(rule)));
        choice.always = Some(Scope::Task);
        choice.wider = Some(chosen);
    }
    let about = t!("offer.task", allowed = allowed.join(&t!("list.separator")));
    (!allowed.is_empty()).then(|| Offer::new("t", about, Act::Approve(choice)))
}

fn reach(WiderRule { reach, subject, .. }: &WiderRule) -> String {
    match reach {
        Reach::AnyArguments => t!("reach.any_arguments", subject),
        Reach::Folder => t!("reach.folder", subject),
        _ => subject.clone(),
    }
}

/// First how far the rules reach, and then how long they hold.
fn rules(step: &Step) -> Option<Offer> {
    if step.rules.is_empty() {
        return None;
    }
    let mut choices: Vec<&[WiderRule]> = vec![&[]];
    choices.extend(step.wider.chunks(1));
    if step.wider.len() > 1 {
        choices.push(&step.wider);
    }
    let entry = |wider: &[WiderRule]| {
        let chosen: Vec<_> = wider.iter().map(|wider| wider.rule.clone()).collect();
        let words = wider.iter().map(reach).collect::<Vec<_>>().join(&t!("list.separator"));
        let words = if wider.is_empty() { t!("reach.exact") } else { words };
        (t!("reach.rules", words, rules = step.rules_with(&chosen).join(", ")), spans(&chosen))
    };
    let mut entries: Vec<_> = choices.into_iter().map(entry).collect();
    if step.may_accept_edits {
        let choice = Choice { accept_edits: Some(true), ..Choice::default() };
        entries.push((t!("reach.edits_alone"), Act::Approve(choice)));
    }
    Some(Offer::new("r", t!("offer.rules"), menu(t!("offer.rules.reach"), entries)))
}

fn spans(chosen: &[String]) -> Act {
    let approve =
        |scope| Act::Approve(Choice { always: Some(scope), wider: Some(chosen.to_vec()), ..Choice::default() });
    let entries = [
        (t!("span.task"), approve(Scope::Task)),
        (t!("span.conversation"), approve(Scope::Conversation)),
        (t!("span.project"), approve(Scope::Project)),
    ];
    menu(t!("offer.rules.span"), entries)
}

fn trust(step: &Step) -> Option<Offer> {
    let trust = step.trust.as_ref()?;
    let mut about = if trust.requests.is_empty() { t!("offer.trust") } else { t!("offer.trust_settings") };
    for request in &trust.requests {
        about += &format!("\n    {}: {} = {}", request.file, request.key, request.value);
    }
    Some(Offer::new("trust", about, Act::Trust(trust.fingerprint.clone())))
}
