//! All that a call can do, as data, and the one function that judges it.

use crate::{
    Confinement, Decision, Dialect, Judge, Kind, Mode, Place, Reason, Rule, Ruling, Surroundings, Verdict, WiderRule,
    line_of,
};

/// One thing that a call would do. The policy judges these, and knows nothing of the tool but its name in rules.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// Its contents could reach the model.
    Read(Place),
    Change(Place),
    /// A change by which the model keeps a note. The configuration's `Memory.md` then counts as an ordinary file.
    Remember(Place),
    Run(Box<Command>),
    /// One request, of a page or of a redirect on the way to it.
    Fetch(Address),
    /// One request to a search engine.
    Search(Address),
    /// Serving a folder or a page on loopback.
    Serve(Place),
    /// A call that names no path, command or address.
    Call(CallReach),
}

/// How far a call without a path, command or address reaches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum CallReach {
    /// It changes nothing.
    Harmless,
    /// It starts or ends something of CodeDrop's own, which plan mode does not.
    Acting,
    /// Its effects cannot be seen beforehand.
    Opaque,
    /// Only the user can agree to it, in any mode.
    UserDecides,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address {
    /// In its normal form.
    pub url: String,
    /// It leads to this computer or its network.
    pub private: bool,
}

/// A command with what is known of it before it runs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Command {
    pub text: CommandText,
    pub dialect: Dialect,
    pub folder: Place,
    /// The files that it is known to read, and to change. The rules for files hold for them.
    pub reads: Vec<Place>,
    pub changes: Vec<Place>,
    /// Where auto mode would run it. With `None`, it is judged as in `acceptEdits` mode.
    pub confinement: Option<Confinement>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CommandText {
    /// For a shell.
    Line(String),
    /// Programs with their arguments, which no shell reads.
    Words(Vec<Vec<String>>),
    /// Git commands that only read, and out of whose output their tool leaves what the rules hide.
    GitQueries(Vec<Vec<String>>),
}

impl Command {
    /// The command as the user would type it.
    pub fn line(&self) -> String {
        match &self.text {
            CommandText::Line(line) => line.clone(),
            CommandText::Words(commands) | CommandText::GitQueries(commands) => line_of(commands, self.dialect),
        }
    }
}

/// Whose words a call is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Author {
    /// The model's exact text.
    Model,
    /// A web page, whose text may differ from the model's. Whatever acts on its word asks.
    Page,
    /// The user ordered it by name, which answers every question. `deny` holds, and secrets stay out.
    User,
}

impl Access {
    /// Whether it could change something. `ruling` tells whether a command only reads.
    pub fn acts(&self, ruling: &Ruling) -> bool {
        match self {
            Self::Change(_) | Self::Remember(_) | Self::Call(CallReach::Opaque) => true,
            Self::Run(_) => ruling.read_only.is_none(),
            _ => false,
        }
    }
}

impl Ruling {
    /// Always allow saves `rule`, unless an `ask` rule, which outranks any, is why it asks.
    fn of(decision: Decision, rule: impl FnOnce(&str) -> String) -> Self {
        let is_savable = !matches!(decision.reason, Reason::Rule { .. } | Reason::UserDecides);
        let rule = (decision.verdict == Verdict::Ask && is_savable).then(|| rule(&decision.subject));
        Self { rules: Vec::from_iter(rule), ..Self::plain(decision) }
    }

    fn of_change(decision: Decision) -> Self {
        let wider = Vec::from_iter(WiderRule::for_change(&decision));
        Self { wider, ..Self::of(decision, |path| Rule::exact(Kind::Change, path)) }
    }

    pub(crate) fn overrule(&mut self, decision: Decision) {
        self.decision = decision;
        self.rules.clear();
        self.wider.clear();
    }
}

impl Judge<'_> {
    /// Judges one access. `disk` shows the folder that a command runs in.
    pub fn access(&self, access: &Access, author: Author, disk: &dyn Surroundings) -> Ruling {
        let mut ruling = self.by_rules(access, disk);
        let Decision { verdict, reason, subject } = &ruling.decision;
        let (verdict, reason) = match (author, verdict, reason) {
            (_, Verdict::Deny, _) | (Author::Model, ..) | (Author::User, Verdict::Allow, _) => return ruling,
            (Author::Page, ..) if !access.acts(&ruling) => return ruling,
            (Author::Page, Verdict::Allow, _) | (Author::Page, _, Reason::Mode { .. }) => {
                (Verdict::Ask, Reason::UserDecides)
            }
            (Author::Page, ..) => (Verdict::Ask, reason.clone()),
            (Author::User, _, Reason::SecretFile) if !matches!(access, Access::Change(_)) => {
                (Verdict::Deny, Reason::SecretFile)
            }
            // A command may have brought that about, so that the user's check would run its code outside.
            (Author::User, _, Reason::NoSandbox { obstacle }) if !obstacle.is_of_machine() => return ruling,
            (Author::User, ..) => (Verdict::Allow, Reason::UserDecides),
        };
        ruling.overrule(Decision::new(verdict, reason, subject));
        ruling
    }

    fn by_rules(&self, access: &Access, disk: &dyn Surroundings) -> Ruling {
        let exact = |kind| move |subject: &str| Rule::exact(kind, subject);
        match access {
            Access::Read(place) => Ruling::of(self.read(place), exact(Kind::Read)),
            Access::Change(place) => Ruling::of_change(self.change(place)),
            Access::Remember(place) => Ruling::of(self.change_of(place, true), exact(Kind::Change)),
            Access::Run(command) => self.run(command, disk),
            Access::Fetch(address) => self.request(address, "WebFetch"),
            Access::Search(address) => self.request(address, self.name()),
            Access::Serve(place) => {
                let denied = Some(self.read(place)).filter(|reading| reading.verdict == Verdict::Deny);
                Ruling::of(denied.unwrap_or_else(|| self.preview(place)), |path| Rule::of_tool(self.name(), path))
            }
            Access::Call(reach) => Ruling::of(self.call(*reach), exact(Kind::Call)),
        }
    }

    fn request(&self, Address { url, private }: &Address, rule_name: &str) -> Ruling {
        let decision = if *private { self.fetch_private(url) } else { self.fetch(url) };
        Ruling::of(decision, |url| Rule::site(rule_name, url, *private))
    }

    fn call(&self, reach: CallReach) -> Decision {
        let decision = if reach == CallReach::Opaque { self.opaque_call() } else { self.harmless_call() };
        match reach {
            _ if decision.verdict == Verdict::Deny => decision,
            CallReach::Acting if self.policy.mode == Mode::Plan => self.by_mode(Verdict::Deny, self.name()),
            CallReach::UserDecides => Decision::new(Verdict::Ask, Reason::UserDecides, self.name()),
            _ => decision,
        }
    }

    fn run(&self, command: &Command, disk: &dyn Surroundings) -> Ruling {
        let mut ruling = match &command.text {
            CommandText::Line(line) => self.command(line, command.dialect, disk),
            CommandText::Words(commands) => self.programs(commands, command.dialect, false, disk),
            CommandText::GitQueries(commands) => self.programs(commands, command.dialect, true, disk),
        };
        if let Some(confinement) = command.confinement.and_then(|it| it.needed_by(&ruling, &command.folder.path)) {
            self.confine(&mut ruling, confinement, &command.line());
        }
        let entering = (!command.folder.path.is_empty()).then(|| self.for_operands().read(&command.folder));
        let objections = (entering.into_iter().filter(|decision| decision.verdict == Verdict::Deny))
            .chain(command.reads.iter().filter_map(|place| self.file_objection(|judge| judge.read(place))))
            .chain(command.changes.iter().filter_map(|place| self.file_objection(|judge| judge.change(place))));
        if ruling.decision.verdict != Verdict::Deny
            && let Some(objection) = Decision::strictest(objections)
        {
            ruling.overrule(objection);
        }
        ruling
    }

    /// What the rules for files hold against one of a command's files. The mode judges the command, not its files.
    pub fn file_objection(&self, decide: impl Fn(Judge<'_>) -> Decision) -> Option<Decision> {
        let decision = self.apart_from_tool(decide);
        let by_mode = matches!(decision.reason, Reason::Mode { .. });
        (decision.verdict != Verdict::Allow && !by_mode).then_some(decision)
    }

    /// A rule that names the tool may deny a path. If it asks, it asks about the call, and not again about each file.
    pub fn apart_from_tool(&self, decide: impl Fn(Judge<'_>) -> Decision) -> Decision {
        let decision = decide(*self);
        if decision.verdict == Verdict::Deny { decision } else { decide(self.for_operands()) }
    }
}
