//! The user's own git, with their hooks and identity.

mod diff;
mod status;

use codedrop_files::{decode, path};
use codedrop_protocol::{Arg, ArgKind, Call, Class, Declaration, Output, Rest, Trait, one_line};
pub(crate) use diff::{Patch, diff_words};
pub(crate) use status::{Status, status_words};

use crate::command::{LONG_SECONDS, NO_MORE, require, words};
use crate::{Check, Effect, Plan, Planned, Printed, Refusal, Run, Then, Tool, View, Words, folder_arg};

const USUAL_COMMITS: u64 = 20;
const MOST_COMMITS: u64 = 200;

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
            plan: Plan::Command(git_add),
        },
        Tool {
            declaration: command("git_commit", "Commits what is staged. The user's hooks run.")
                .with(Trait::Additive)
                .arg(Arg::required("message", ArgKind::Text).also(&["msg"])),
            plan: Plan::Command(git_commit),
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
    Ok(Run::programs("", vec![command]))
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
    let (staged, typed) = (call.flag("staged"), call.text("path").unwrap_or(".").to_owned());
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
    let count = call.integer("count").unwrap_or(USUAL_COMMITS).clamp(1, MOST_COMMITS).to_string();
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

fn git_add(call: &Call, view: &dyn View) -> Planned<Run> {
    let typed = call.texts("paths").into_iter().flat_map(|line| parted(view, line));
    let paths = typed.map(|typed| unfollowed(view, typed)).collect::<Planned<Vec<_>>>()?;
    let (folders, files): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|path| view.is_folder(path));
    let mut withheld: Vec<_> = folders.iter().flat_map(|folder| view.files(folder).withheld).collect();
    withheld.retain(|path| !files.contains(path));
    let specs = |paths: &[String], but: &[String]| -> Vec<String> {
        let excluded = but.iter().map(|path| format!(":(exclude,literal){path}"));
        paths.iter().map(|path| pathspec(path)).chain(excluded).collect()
    };
    let command = words("git add --", specs(&paths, &withheld));
    let swept = words("git ls-files --modified -z --", specs(&folders, &[&withheld[..], &files].concat()));
    let check = (!folders.is_empty()).then(|| Check { commands: vec![swept], verify: stages_no_secret });
    let notes = (!withheld.is_empty()).then(|| format!("Not staged, as secret or denied: {}.", withheld.len()));
    let hints =
        &[("did not match any files", "A path is literal, never a pattern or an option. `.` stages everything.")];
    Ok(Run { reads: files, notes: Vec::from_iter(notes), hints, check, ..run(view, command)? })
}

/// Git also stages tracked files that a walk of the folder does not meet: ignored ones, and deleted ones.
fn stages_no_secret(printed: &[Printed], view: &dyn View) -> Planned<()> {
    if printed[0].names().all(|name| view.shows(&name)) {
        return Ok(());
    }
    Err(Refusal::error(
        "Nothing was staged: the folder holds a change to a tracked file that is secret or denied. \
         Name the files to stage, as git_status lists them.",
    ))
}

/// Models put several paths on one line. It is parted only if it names nothing as a whole, and each part does.
fn parted<'a>(view: &dyn View, line: &'a str) -> Vec<&'a str> {
    let exists = |typed: &str| view.resolve(typed).is_ok_and(|path| view.exists(&path));
    let parts: Vec<_> = line.split([' ', ',', '，']).filter(|part| !part.is_empty()).collect();
    if !exists(line) && parts.len() > 1 && parts.iter().all(|part| exists(part)) { parts } else { vec![line] }
}

/// The resolved path, except that a link stands for itself, as it does for git.
fn unfollowed(view: &dyn View, typed: &str) -> Planned<String> {
    let (real, typed) = (view.resolve(typed)?, typed.replace('\\', "/"));
    let (folder, name) = (view.resolve(path::shown(path::parent(&typed))).ok(), path::name(&typed));
    let own = folder.filter(|_| !["", ".", ".."].contains(&name)).map(|folder| path::join(&folder, name));
    Ok(own.filter(|own| view.exists(own) && own.to_lowercase() != real.to_lowercase()).unwrap_or(real))
}

fn git_commit(call: &Call, view: &dyn View) -> Planned<Run> {
    let message = call.required("message").replace("\r\n", "\n");
    if message.trim().is_empty() {
        return Err(Refusal::error("`message` is empty. Say what the commit does."));
    }
    let staged = words("git diff --staged --name-only --no-renames --no-relative -z", NO_MORE);
    let check = Check { commands: vec![prefix_words(), staged], verify: stays_in_project };
    // A hook may run the tests, and one that is ended halfway can leave the index stashed.
    Ok(Run { timeout: Some(LONG_SECONDS), check: Some(check), ..run(view, words("git commit -m", [message.trim()]))? })
}

/// In a subfolder of a repository, the user may have staged work of their own elsewhere.
fn stays_in_project(printed: &[Printed], _: &dyn View) -> Planned<()> {
    let prefix = prefix(&printed[0])?;
    match printed[1].names().filter(|name| path::beneath(name, &prefix).is_none()).count() {
        0 => Ok(()),
        count => Err(Refusal::error(format!(
            "Nothing was committed: files outside the project are staged too ({count}). Ask the user to commit or unstage them."
        ))),
    }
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
