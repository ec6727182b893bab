//! How a process, and each conversation in it, is run.

use std::path::PathBuf;
use std::sync::Arc;

use codedrop_policy::{Rule, Verdict};
use codedrop_protocol::{Audience, Declaration, Trait};

use crate::view::{Door, Limits, Mode};

const MIN_MESSAGE_BYTES: usize = 1024;
const MAX_MESSAGE_BYTES: usize = 8 << 20;
const DEFAULT_MESSAGE_BYTES: usize = 128 * 1024;
/// What every chat takes, for a site that we know nothing of.
const PASTED_MESSAGE_BYTES: usize = 24 * 1024;

/// How an engine is opened. `attended`, `mode` and `trust` are the defaults of each conversation's [`Terms`].
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Somebody answers approvals. Otherwise whatever would be asked is denied.
    pub attended: bool,
    /// The process was not started from a shell, so its own `PATH` counts for less.
    pub graphical: bool,
    /// Replaces the data and configuration folders. The default is `CODEDROP_HOME`, then the system's.
    pub home: Option<PathBuf>,
    /// Overrides every project's mode.
    pub mode: Option<Mode>,
    /// Counts every project as trusted.
    pub trust: bool,
    /// Browsers are offered this folder alone, instead of the projects that the user added.
    pub only: Option<PathBuf>,
}

/// Work for a model with a context of its own.
#[derive(Debug, Clone)]
pub struct Assignment {
    pub project: String,
    /// The conversation that the work is for.
    pub conversation: String,
    pub prompt: String,
    /// The name of a file in `agents/`.
    pub agent: Option<String>,
}

/// Has a model do an assignment, until the second argument says to stop. Gives its report, or why there is none.
pub(crate) type Delegate = Arc<dyn Fn(&Assignment, &(dyn Fn() -> bool + Sync)) -> Result<String, String> + Send + Sync>;

/// How one conversation is run: who its model is, what it may do, and whether anybody can be asked.
///
/// A conversation starts with the terms of its door and the process's options. A door that knows more, as an agent
/// knows its model and its flags, replaces them for as long as it holds a guard. Terms are never stored, so no flag
/// outlives its run, and they belong to one conversation, so two agents and a chat can share a process. A turn keeps
/// the terms that it began with.
#[derive(Clone)]
#[non_exhaustive]
pub struct Terms {
    /// Decides which tools are listed.
    pub audience: Audience,
    /// A flag's mode, which overrides the project's.
    pub mode: Option<Mode>,
    /// The loosest mode, whatever the flags, the settings or the model say.
    pub ceiling: Mode,
    /// The project counts as trusted.
    pub trusted: bool,
    /// Flags' rules, which count beside the project's own.
    pub rules: Vec<(Verdict, Rule)>,
    /// The model can look at images, and its door [takes](crate::Engine::take_images) them after each turn.
    pub takes_images: bool,
    /// Somebody answers approvals. Otherwise whatever would be asked is denied.
    pub attended: bool,
    /// The only tools that may be called, by name or alias.
    pub only_tools: Option<Vec<String>>,
    pub lifetime: Lifetime,
    /// How the user could be asked after all. It is added to each denial for want of an answer.
    pub way_to_ask: Option<&'static str>,
    pub(crate) turns: TurnRules,
    pub(crate) model: Option<Delegate>,
}

/// How long the process serves a conversation. Its jobs and previews end with the process.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lifetime {
    /// It stays for the replies to come.
    Lasting,
    /// It ends after this reply, and another takes the next. What its jobs printed is saved for that one.
    OneOfSeveralReplies,
    /// It ends after this reply, and so does the conversation.
    OneReply,
}

impl Lifetime {
    /// What the model must know when it starts something that is meant to go on.
    pub(crate) fn warning(self) -> Option<&'static str> {
        (self != Self::Lasting).then_some(
            "CodeDrop runs for this reply alone, so this has ended by the time you read this. Send the calls that need \
             it in the same reply, or ask the user to start it.",
        )
    }
}

/// How a conversation's turns follow one another, and how their results leave.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TurnRules {
    /// Turns run side by side, and have no message. Otherwise a newer reply supersedes the one before.
    pub parallel: bool,
    /// A message waits until the door confirms it: a tab once it is sent, the app once it is copied.
    pub leased: bool,
    /// Somebody still listens after a restart, so a waiting turn asks again.
    pub resumed: bool,
    /// Its questions go when the bridge is switched off.
    pub bridged: bool,
    /// It comes from the internet, so its changes and commands ask in any mode.
    pub remote: bool,
    default_message_bytes: usize,
}

impl TurnRules {
    /// The only code that tells the doors apart.
    pub fn for_door(door: Door) -> (Audience, Self) {
        let plain = Self {
            parallel: false,
            leased: false,
            resumed: true,
            bridged: false,
            remote: false,
            default_message_bytes: DEFAULT_MESSAGE_BYTES,
        };
        match door {
            Door::Browser => (Audience::Chat, Self { leased: true, bridged: true, ..plain }),
            Door::Paste => {
                (Audience::Chat, Self { leased: true, default_message_bytes: PASTED_MESSAGE_BYTES, ..plain })
            }
            Door::Sample => (Audience::Chat, plain),
            Door::Terminal => (Audience::Agent, Self { resumed: false, ..plain }),
            Door::Mcp => (Audience::McpClient, Self { parallel: true, resumed: false, bridged: true, ..plain }),
            Door::Connector => (Audience::McpClient, Self { parallel: true, resumed: false, remote: true, ..plain }),
        }
    }

    /// The size that results are fitted to. A character takes at least one byte, so a limit in characters is safe.
    pub fn message_bytes(&self, limits: Limits) -> usize {
        let asked = limits.message_bytes.or(limits.site_chars).unwrap_or(self.default_message_bytes);
        asked.min(limits.site_chars.unwrap_or(usize::MAX)).clamp(MIN_MESSAGE_BYTES, MAX_MESSAGE_BYTES)
    }
}

impl Terms {
    pub(crate) fn for_door(door: Door, options: &Options, model: Option<Delegate>) -> Self {
        let (audience, turns) = TurnRules::for_door(door);
        Self {
            audience,
            mode: options.mode,
            ceiling: if turns.remote { Mode::Default } else { Mode::Bypass },
            trusted: options.trust,
            rules: Vec::new(),
            takes_images: false,
            attended: options.attended,
            only_tools: None,
            lifetime: Lifetime::Lasting,
            way_to_ask: None,
            turns,
            model,
        }
    }

    /// The terms of a subagent that works under these. It only reads, and `only_tools` narrows its tools further.
    pub fn for_subagent(&self, only_tools: Option<&[String]>) -> Self {
        let only_tools = only_tools.map(<[String]>::to_vec);
        Self { audience: Audience::Subagent, ceiling: Mode::Plan, only_tools, model: None, ..self.clone() }
    }

    /// These terms, for a model that is given `bytes` of a turn's results. Only what fits counts as read.
    pub fn with_message_bytes(mut self, bytes: usize) -> Self {
        self.turns.default_message_bytes = bytes;
        self
    }

    /// The built-in tools that the model is told of in `mode`.
    pub fn tools(&self, mode: Mode) -> Vec<&'static Declaration> {
        let mut tools = codedrop_tools::offered(self.audience, mode.min(self.ceiling));
        tools.retain(|tool| self.may_call(tool) && (self.model.is_some() || !tool.has(Trait::Delegates)));
        tools
    }

    /// Other audiences may call a tool that they were not told of, and are answered by the tool.
    pub(crate) fn may_call(&self, tool: &Declaration) -> bool {
        let is_chosen = self.only_tools.as_ref().is_none_or(|only| only.iter().any(|name| tool.answers_to(name)));
        is_chosen && (self.audience != Audience::Subagent || tool.offered_to.contains(&Audience::Subagent))
    }
}
