//! The command line.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::{ContextKind, ContextValue};
use clap::{Arg, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use codedrop_engine::Rule;
use codedrop_engine::view::{Mode, Verdict};
use codedrop_words::t;
use textwrap::core::display_width;

const OPENING: &str = "REQUEST";

#[derive(Debug, Parser)]
#[command(name = "codedrop", version, about = t!("help.about"), long_about = t!("help.long_about"))]
pub struct Arguments {
    #[command(flatten)]
    pub flags: Flags,
    #[command(flatten)]
    pub agent: AgentFlags,
    #[command(subcommand)]
    pub command: Option<Command>,
}

impl Arguments {
    /// Parses the process's arguments. One that is no command is the agent's first request, unless it is a lone word.
    pub fn read() -> Result<Self, clap::Error> {
        let request = |text: &str| if is_lone_word(text) { Err(t!("usage.lone_word")) } else { Ok(text.to_owned()) };
        let opening = Arg::new(OPENING).value_parser(request).conflicts_with("request").help(t!("help.opening"));
        match Self::command().arg(opening).try_get_matches() {
            Ok(matches) => {
                let mut arguments = Self::from_arg_matches(&matches)?;
                arguments.agent.opening = matches.get_one::<String>(OPENING).cloned();
                Ok(arguments)
            }
            Err(error) if error.kind() == clap::error::ErrorKind::DisplayHelp => Err(error),
            // Without the request, clap names the command that was probably meant.
            Err(error) => match Self::try_parse() {
                Err(mut mistyped) if is_about_lone_word(&mistyped) => {
                    mistyped
                        .insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![t!("usage.lone_word").into()]));
                    Err(mistyped)
                }
                _ => Err(error),
            },
        }
    }
}

fn is_about_lone_word(error: &clap::Error) -> bool {
    matches!(error.get(ContextKind::InvalidSubcommand), Some(ContextValue::String(name)) if is_lone_word(name))
}

/// Chinese and Japanese have no blanks. There, a word has up to two characters, and a Latin one beside it is another.
fn is_lone_word(text: &str) -> bool {
    let is_full_width_latin = |c: char| ('\u{ff00}'..='\u{ffef}').contains(&c);
    let is_unspaced = |c: &char| display_width(&c.to_string()) == 2 && c.is_alphabetic() && !is_full_width_latin(*c);
    match text.chars().filter(is_unspaced).count() {
        _ if text.trim().contains(char::is_whitespace) => false,
        0 => true,
        1 | 2 => !text.contains(|c: char| c.is_ascii_alphanumeric()),
        _ => false,
    }
}

#[derive(Debug, Default, PartialEq, Eq, Args)]
#[command(next_help_heading = &*t!("help.agent").leak())]
pub struct AgentFlags {
    #[arg(short = 'p', long = "prompt", value_name = "TEXT", allow_hyphen_values = true, help = t!("help.request"))]
    pub request: Option<String>,
    /// The first request. Only [`Arguments::read`] knows it, so that a lone word is still taken for a command.
    #[arg(skip)]
    pub opening: Option<String>,
    #[arg(short = 'c', long = "continue", help = t!("help.continue"))]
    pub latest: bool,
    #[arg(short, long, value_name = "NAME", conflicts_with = "latest", help = t!("help.resume"))]
    pub resume: Option<Option<String>>,
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help = t!("help.tools"))]
    pub tools: Option<Vec<String>>,
    #[arg(long, value_name = "N", help = t!("help.max_turns"))]
    pub max_turns: Option<NonZeroU32>,
}

#[derive(Debug, Args)]
pub struct Flags {
    #[arg(long, global = true, value_name = "DIR", help = t!("help.cwd"))]
    pub cwd: Option<PathBuf>,
    #[arg(long, global = true, value_name = "NAME", help = t!("help.model"))]
    pub model: Option<String>,
    #[arg(long, global = true, value_enum, default_value = "text", value_name = "FORMAT")]
    #[arg(help = t!("help.output_format"))]
    pub output_format: Format,
    #[arg(long, global = true, value_name = "MODE", value_parser = modes(), help = t!("help.permission_mode"))]
    pub permission_mode: Option<Mode>,
    #[arg(long, global = true, conflicts_with = "permission_mode", help = t!("help.skip_permissions"))]
    pub dangerously_skip_permissions: bool,
    #[arg(long, global = true, help = t!("help.trust_project"))]
    pub trust_project: bool,
    #[arg(long, global = true, value_name = "RULE", help = t!("help.allow"))]
    pub allow: Vec<Rule>,
    #[arg(long, global = true, value_name = "RULE", help = t!("help.deny"))]
    pub deny: Vec<Rule>,
}

impl Flags {
    pub fn rules(&self) -> Vec<(Verdict, Rule)> {
        let allowed = self.allow.iter().map(|rule| (Verdict::Allow, rule.clone()));
        self.deny.iter().map(|rule| (Verdict::Deny, rule.clone())).chain(allowed).collect()
    }

    /// Whether they change what is allowed, asked or denied.
    pub fn change_permissions(&self) -> bool {
        self.permission_mode.is_some()
            || self.dangerously_skip_permissions
            || self.trust_project
            || !self.rules().is_empty()
    }
}

fn modes() -> impl TypedValueParser<Value = Mode> {
    PossibleValuesParser::new(Mode::EVERY.map(Mode::as_str)).map(|name| Mode::named(&name).unwrap_or_default())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    // One JSON event a line from the agent. Any other command has one result, which is its one line.
    StreamJson,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    #[command(about = t!("help.prompt"))]
    Prompt(FirstMessage),
    #[command(about = t!("help.paste"))]
    Paste(FirstMessage),
    #[command(about = t!("help.apply"))]
    Apply {
        #[arg(help = t!("help.apply.file"))]
        file: Option<PathBuf>,
        #[arg(long, help = t!("help.apply.new"))]
        new: bool,
        #[arg(long, help = t!("help.apply.ask"))]
        ask: bool,
    },
    #[command(about = t!("help.undo"))]
    Undo {
        #[command(flatten)]
        steps: Steps,
        #[arg(long, value_name = "NUMBER", conflicts_with = "count", help = t!("help.undo.task"))]
        task: Option<Option<i64>>,
    },
    #[command(about = t!("help.redo"))]
    Redo(Steps),
    #[command(about = t!("help.history"))]
    History {
        #[arg(default_value_t = 30, value_name = "N", help = t!("help.history.count"))]
        count: usize,
    },
    #[command(about = t!("help.tasks"))]
    Tasks {
        #[arg(value_name = "WORDS", help = t!("help.tasks.search"))]
        search: Vec<String>,
    },
    #[command(about = t!("help.diff"))]
    Diff {
        #[arg(value_name = "NUMBER", help = t!("help.diff.task"))]
        task: Option<i64>,
    },
    #[command(about = t!("help.serve"))]
    Serve {
        #[arg(long, help = t!("help.serve.port"))]
        port: Option<u16>,
        #[arg(long, help = t!("help.serve.sample"))]
        sample: bool,
    },
    #[command(about = t!("help.mcp"))]
    Mcp {
        #[arg(long, value_name = "SECONDS", help = t!("help.mcp.patience"))]
        patience: Option<NonZeroU32>,
        #[command(subcommand)]
        action: Option<LoginAction>,
    },
    #[command(about = t!("help.acp"))]
    Acp,
    #[command(about = t!("help.projects"))]
    Projects {
        #[command(subcommand)]
        action: Option<ProjectAction>,
    },
    #[command(about = t!("help.doctor"))]
    Doctor,
    #[command(about = t!("help.completions"))]
    Completions {
        #[arg(help = t!("help.completions.shell"))]
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Args)]
pub struct FirstMessage {
    #[arg(help = t!("help.prompt.text"))]
    pub text: Vec<String>,
    #[arg(long, value_name = "N", help = t!("help.prompt.max_bytes"))]
    pub max_bytes: Option<usize>,
    #[arg(long, help = t!("help.prompt.no_code"))]
    pub no_code: bool,
}

#[derive(Debug, Args)]
pub struct Steps {
    #[arg(default_value = "1", value_name = "N", help = t!("help.steps.count"))]
    pub count: NonZeroUsize,
    #[arg(long, help = t!("help.steps.force"))]
    pub force: bool,
    #[arg(long, value_name = "PATH", help = t!("help.steps.keep"))]
    pub keep: Vec<String>,
    #[arg(long, help = t!("help.steps.dry_run"))]
    pub dry_run: bool,
}

impl Steps {
    /// The paths of `--keep`, as the history spells them.
    pub fn kept_paths(&self) -> Vec<String> {
        let plain = |path: &String| path.replace('\\', "/").trim_start_matches("./").trim_end_matches('/').to_owned();
        self.keep.iter().map(plain).collect()
    }
}

#[derive(Debug, Subcommand)]
pub enum LoginAction {
    #[command(about = t!("help.mcp.login"))]
    Login {
        #[arg(help = t!("help.mcp.name"))]
        name: String,
    },
    #[command(about = t!("help.mcp.logout"))]
    Logout {
        #[arg(help = t!("help.mcp.name"))]
        name: String,
    },
}

#[derive(Debug, Subcommand)]
pub enum ProjectAction {
    #[command(about = t!("help.projects.list"))]
    List,
    #[command(about = t!("help.projects.add"))]
    Add {
        #[arg(help = t!("help.projects.dir"))]
        dir: Option<PathBuf>,
    },
    #[command(about = t!("help.projects.remove"))]
    Remove {
        #[arg(help = t!("help.projects.dir"))]
        dir: Option<PathBuf>,
    },
    #[command(about = t!("help.projects.trust"))]
    Trust {
        #[arg(help = t!("help.projects.dir"))]
        dir: Option<PathBuf>,
    },
    #[command(about = t!("help.projects.confirm"))]
    Confirm {
        #[arg(help = t!("help.projects.dir"))]
        dir: Option<PathBuf>,
    },
    #[command(about = t!("help.projects.distrust"))]
    Distrust {
        #[arg(help = t!("help.projects.dir"))]
        dir: Option<PathBuf>,
    },
}
