//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use codedrop_engine::view::Mode;

/// Lets an AI chat work on your files. You see each change before it happens, and can take any change back.
///
/// With no command it is a coding agent in this terminal, on any OpenAI-compatible API.
#[derive(Debug, Parser)]
#[command(name = "codedrop", version)]
pub struct Arguments {
    #[command(flatten)]
    pub flags: Flags,
    #[command(flatten)]
    pub agent: AgentFlags,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Debug, Default, PartialEq, Eq, Args)]
#[command(next_help_heading = "The agent")]
pub struct AgentFlags {
    /// Work on TEXT without asking anything, and print the answer. Piped text goes with it
    #[arg(short = 'p', long = "prompt", value_name = "TEXT", allow_hyphen_values = true)]
    pub request: Option<String>,
    /// Go on with the project's latest session
    #[arg(short = 'c', long = "continue")]
    pub latest: bool,
    /// Go on with the session that has this name or id
    #[arg(short, long, value_name = "NAME", conflicts_with = "latest")]
    pub resume: Option<String>,
    /// Offer only these tools, to a model whose context is small
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub tools: Option<Vec<String>>,
}

#[derive(Debug, Args)]
pub struct Flags {
    /// The project's folder, instead of the current one
    #[arg(long, global = true, value_name = "DIR")]
    pub cwd: Option<PathBuf>,
    /// The agent's model, instead of the one that is set
    #[arg(long, global = true, value_name = "NAME")]
    pub model: Option<String>,
    /// How results are printed
    #[arg(long, global = true, value_enum, default_value = "text", value_name = "FORMAT")]
    pub output_format: Format,
    /// How much runs without asking
    #[arg(long, global = true, value_name = "MODE", value_parser = modes())]
    pub permission_mode: Option<Mode>,
    /// The same as --permission-mode bypass
    #[arg(long, global = true, conflicts_with = "permission_mode")]
    pub dangerously_skip_permissions: bool,
    /// Count the project's own allow rules and mode, for this run
    #[arg(long, global = true)]
    pub trust_project: bool,
}

fn modes() -> impl TypedValueParser<Value = Mode> {
    PossibleValuesParser::new(Mode::ALL.map(Mode::as_str)).map(|name| Mode::named(&name).unwrap_or_default())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Print the first message for a chat: instructions, tools, the project's tree and TEXT
    Prompt { text: Vec<String> },
    /// Run the calls in a chat's reply, and print the result to send back
    Apply {
        /// The reply; standard input if not given
        file: Option<PathBuf>,
    },
    /// Take back the last changes
    Undo(Steps),
    /// Make again the changes that were last undone
    Redo(Steps),
    /// List the project's changes, newest first
    History {
        /// How many
        #[arg(default_value_t = 30, value_name = "N")]
        count: usize,
    },
    /// Run the bridge for the extension without the desktop app, asking in this terminal
    Serve {
        /// 19876 unless the app's settings name another; 0 picks a free one
        #[arg(long)]
        port: Option<u16>,
        /// Offer a small sample project
        #[arg(long)]
        sample: bool,
    },
    /// Serve the tools to an MCP client, on standard input and output
    Mcp,
    /// List, add, remove or trust the projects that browsers are offered
    Projects {
        #[command(subcommand)]
        action: Option<ProjectAction>,
    },
    /// Print the script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Debug, Args)]
pub struct Steps {
    /// How many changes
    #[arg(default_value = "1", value_name = "N")]
    pub count: NonZeroUsize,
    /// Go ahead even if files have changed since, keeping their newer versions as a backup
    #[arg(long)]
    pub force: bool,
    /// Leave this file as it is; may be repeated
    #[arg(long, value_name = "PATH")]
    pub keep: Vec<String>,
    /// Show the diff, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Debug, Subcommand)]
pub enum ProjectAction {
    /// List the projects
    List,
    /// Offer a folder to paired browsers
    Add { dir: Option<PathBuf> },
    /// Stop offering a project, by its folder or id. Its backups stay
    Remove { dir: Option<PathBuf> },
    /// Show what a project's own settings ask for, and let them count
    Trust { dir: Option<PathBuf> },
    /// Ignore again whatever a project's own settings loosen
    Distrust { dir: Option<PathBuf> },
}
