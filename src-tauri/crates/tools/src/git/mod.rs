//! The user's own git, with their hooks and identity.

mod commit;
mod diff;
pub mod ordered;
mod status;

use codedrop_files::{decode, path};
use codedrop_protocol::{Arg, ArgKind, Call, Class, Declaration, Output, Rest, Trait, one_line};
pub(crate) use diff::Patch;
use diff::diff_words;
pub(crate) use status::{Status, status_words};

use crate::command::{NO_MORE, require, words};
use crate::{Check, Effect, Plan, Planned, Printed, Refusal, Run, Then, Tool, View, Words, folder_arg};

const DEFAULT_COMMITS: u64 = 20;
const MAX_COMMITS: u64 = 200;

pub(crate) fn tools() -> Vec<Tool> {
    let read = |name, about| Declaration::new(name, Class::Read, about);
    let command = |name, about| Declaration::new(name, Class::Command, about);
    vec![
        Tool {
            declaration: read("git_status", "Shows the branch and the changed files."),
            plan: Plan::Effect(|_| git(|_| Ok(status_words()), |printed, view| Ok(Status::new(printed)?.show(view)))),
        },
        Tool {
            declaration: read(
                "git_diff",
                "Shows the unstaged or staged changes. Secret and denied files are left out.",
            )
            .arg(folder_arg().also(&["file", "file_path", "dir"]))
            .arg(Arg::optional("staged", ArgKind::Flag).also(&["cached"])),
            plan: Plan::Effect(git_diff),
        },
        Tool {
            declaration: read("git_log", "Lists the latest commits. `count` is 20 by default, and 200 at most.")
                .arg(Arg::optional("count", ArgKind::Integer).also(&["n", "limit", "max_count"]))
                .arg(Arg::optional("path", ArgKind::Path)),
            plan: Plan::Effect(git_log),
        },
        Tool {
            declaration: command(
                "git_add",
                "Stages files or folders. A folder's secret and denied files stay unstaged.",
            )
            .with(Trait::Additive)
            .arg(Arg::required("paths", ArgKind::Paths).also(&["path", "files", "file"])),
            plan: Plan::Command(commit::git_add),
        },
        Tool {
            declaration: command(
                "git_commit",
                "Commits what is staged, or only the files in `paths`. The user's hooks run.",
            )
            .with(Trait::Additive)
            .arg(Arg::required("message", ArgKind::Text).also(&["msg"]))
            .arg(Arg::optional("paths", ArgKind::Paths).also(&["path", "files", "file"])),
            plan: Plan::Command(commit::git_commit),
        },
        Tool {
            declaration: command("git_branch", "Lists the branches, or creates `name`. It does not switch to it.")
                .with(Trait::Additive)
                .arg(Arg::optional("name", ArgKind::Path).also(&["branch"])),
            plan: Plan::Command(|call, view| match call.text("name") {
                Some(name) => run(view, words("git branch", [reference(name)?])),
                None => run(view, words("git branch --all", NO_MORE)),
            }),
        },
        Tool {
            declaration: command(
                "git_checkout",
                "Switches to a branch or commit. `create` makes the branch first. It never discards changes to a file.",
            )
            .arg(Arg::required("target", ArgKind::Path).also(&["branch", "name", "ref"]))
            .arg(Arg::optional("create", ArgKind::Flag)),
            plan: Plan::Command(git_checkout),
        },
    ]
}

fn git(
    commands: impl FnOnce(&dyn View) -> Planned<Vec<Words>> + 'static,
    look: impl FnOnce(&[Printed], &dyn View) -> Planned<Output> + 'static,
) -> Planned<Effect> {
    let look = Box::new(move |printed: &[Printed], view: &dyn View| look(printed, view).map(Then::Say));
    Ok(Effect::Git { commands: Box::new(commands), look })
}

fn run(view: &dyn View, command: Words) -> Planned<Run> {
    require(view, &["git"])?;
    Ok(Run { outside_sandbox: true, ..Run::programs("", vec![command]) })
}

impl Printed {
    /// The output of a command that succeeded, or else git's own complaint.
    pub(crate) fn output(&self) -> Planned<&[u8]> {
        let Some(complaint) = &self.failure else { return Ok(&self.bytes) };
        let remedy = if complaint.to_lowercase().contains("not a git repository") {
            "The project is not in a git repository. If the user wants one, run `git init`."
        } else {
            "Git failed:"
        };
        Err(Refusal::error(Output::from(remedy).quote(complaint, Rest::Start { advice: "git said more".into() })))
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.bytes.split(|byte| *byte == 0).filter(|name| !name.is_empty()).map(|name| decode(name, None))
    }
}

/// Prints what [`Status::new`] takes, and third what [`Patch::uncommitted`] does.
pub(crate) fn uncommitted_words() -> Vec<Words> {
    [status_words(), vec![diff_words(Some("HEAD"), "")]].concat()
}

/// Prints the project's path within its repository.
fn prefix_words() -> Words {
    words("git rev-parse --show-prefix", NO_MORE)
}

fn prefix(printed: &Printed) -> Planned<String> {
    Ok(String::from_utf8_lossy(printed.output()?).trim_end_matches(['\r', '\n', '/']).into())
}

/// A resolved path as git must be given it, so that `[id].ts` is no pattern.
fn pathspec(path: &str) -> String {
    if path.starts_with(':') || path.contains(['*', '?', '[', '\\']) {
        format!(":(literal){path}")
    } else {
        path::shown(path).into()
    }
}

fn reference(name: &str) -> Planned<&str> {
    if name.is_empty() || name.starts_with('-') || name.contains(|c: char| c.is_whitespace() || c.is_control()) {
        return Err(Refusal::error(format!(
            "`{}` cannot name a branch or commit. Send one name, with no option or blank; use run_command for more.",
            one_line(name, 100)
        )));
    }
    Ok(name)
}

fn git_diff(call: &Call) -> Planned<Effect> {
    if let Some(form) = call.text(ordered::UNCOMMITTED) {
        return ordered::plan_uncommitted(form == "patch");
    }
    let staged = call.flag("staged");
    let typed = call.text("path").unwrap_or(".").to_owned();
    let commands = move |view: &dyn View| {
        Ok(vec![prefix_words(), diff_words(staged.then_some("--staged"), &view.resolve(&typed)?)])
    };
    git(commands, move |printed, view| {
        // Outside a repository, `git diff` complains of its options instead.
        printed[0].output()?;
        let patch = Patch::new(&printed[1], view)?;
        Ok(match (patch.is_empty(), staged) {
            (true, true) => "Nothing is staged.".into(),
            (true, false) => "No unstaged change. See `staged: true`, and git_status for new files.".into(),
            (false, _) => patch.show(),
        })
    })
}

fn git_log(call: &Call) -> Planned<Effect> {
    let count = call.integer("count").unwrap_or(DEFAULT_COMMITS).clamp(1, MAX_COMMITS).to_string();
    let typed = call.text("path").unwrap_or(".").to_owned();
    let commands = move |view: &dyn View| {
        let args = ["--format=%h %ad %an: %s%d", "-n", &count, "--ignore-missing", "HEAD", "--"].map(String::from);
        // In a subfolder only its own commits count. At the top, a path would hide merges and empty commits.
        let within = Some(pathspec(&view.resolve(&typed)?)).filter(|path| path != "." || !view.exists(".git"));
        Ok(vec![words(
            "git log --no-color --no-show-signature --encoding=UTF-8 --date=short",
            args.into_iter().chain(within),
        )])
    };
    git(commands, |printed, _| {
        Ok(match decode(printed[0].output()?, None) {
            log if log.trim().is_empty() => "There is no commit yet.".into(),
            log => Output::default().quote(log, Rest::Start { advice: "ask for a smaller `count`".into() }),
        })
    })
}

fn git_checkout(call: &Call, view: &dyn View) -> Planned<Run> {
    let target = match call.required("target") {
        "-" => "@{-1}",
        target => reference(target)?,
    };
    if call.flag("create") {
        return run(view, words("git checkout -b", [target]));
    }
    // A branch that is only on the remote is checked out by its short name.
    let changed = |to: &str| words("git diff --name-only --no-renames --relative -z HEAD", [to, "--"]);
    let check = Check { commands: vec![changed(target), changed(&format!("origin/{target}"))], verify: spares_denied };
    // The `--` keeps git from taking the target for a file, and discarding its changes.
    let hints = &[("invalid reference", "`target` is a branch or commit. Set `create: true` for a new branch.")];
    Ok(Run { check: Some(check), hints, ..run(view, words("git checkout", [target, "--"]))? })
}

fn spares_denied(printed: &[Printed], view: &dyn View) -> Planned<()> {
    let known = printed.iter().find(|printed| printed.failure.is_none());
    known.into_iter().flat_map(Printed::names).try_for_each(|name| view.check_change(&name))
}
