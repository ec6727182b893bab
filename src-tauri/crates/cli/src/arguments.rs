//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use codedrop_engine::view::Mode;
use codedrop_words::t;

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

#[derive(Debug, Default, PartialEq, Eq, Args)]
#[command(next_help_heading = &*t!("help.agent").leak())]
pub struct AgentFlags {
    #[arg(short = 'p', long = "prompt", value_name = "TEXT", allow_hyphen_values = true, help = t!("help.request"))]
    pub request: Option<String>,
    #[arg(short = 'c', long = "continue", help = t!("help.continue"))]
    pub latest: bool,
    #[arg(short, long, value_name = "NAME", conflicts_with = "latest", help = t!("help.resume"))]
    pub resume: Option<String>,
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help = t!("help.tools"))]
    pub tools: Option<Vec<String>>,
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
    #[command(about = t!("help.prompt"))]
    Prompt {
        #[arg(help = t!("help.prompt.text"))]
        text: Vec<String>,
        #[arg(long, value_name = "N", help = t!("help.prompt.max_bytes"))]
        max_bytes: Option<usize>,
        #[arg(long, help = t!("help.prompt.no_code"))]
        no_code: bool,
    },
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
    Undo(Steps),
    #[command(about = t!("help.redo"))]
    Redo(Steps),
    #[command(about = t!("help.history"))]
    History {
        #[arg(default_value_t = 30, value_name = "N", help = t!("help.history.count"))]
        count: usize,
    },
    #[command(about = t!("help.serve"))]
    Serve {
        #[arg(long, help = t!("help.serve.port"))]
        port: Option<u16>,
        #[arg(long, help = t!("help.serve.sample"))]
        sample: bool,
    },
    #[command(about = t!("help.mcp"))]
    Mcp,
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
