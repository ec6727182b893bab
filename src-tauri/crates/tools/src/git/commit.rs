//! `git_add` and `git_commit`. The index is the user's too, so a commit takes nothing of theirs along unsaid.

use codedrop_files::path;
use codedrop_protocol::{Call, one_line};

use super::ordered::{EVERYTHING, SKIP_HOOKS};
use super::{pathspec, prefix, prefix_words, run};
use crate::command::{LONG_SECONDS, NO_MORE, require, words};
use crate::{Check, Planned, Printed, Refusal, Run, View, Words};

/// After staging more than these, a conversation's files are no longer told from the user's.
const MAX_STAGED_REMEMBERED: usize = 2000;
const STAGED: &str = "git diff --staged --name-only --no-renames -z";

/// The files and folders to stage, resolved.
struct Selection {
    files: Vec<String>,
    folders: Vec<String>,
    /// What the folders hold that is secret or denied.
    withheld: Vec<String>,
}

impl Selection {
    fn new(typed: Vec<&str>, view: &dyn View) -> Planned<Self> {
        let typed = typed.into_iter().flat_map(|line| parted(view, line));
        let paths = typed.map(|typed| unfollowed(view, typed)).collect::<Planned<Vec<_>>>()?;
        let (folders, files): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| view.is_folder(path));
        let mut withheld: Vec<_> = folders.iter().flat_map(|folder| view.files(folder).withheld).collect();
        withheld.retain(|path| !files.contains(path));
        Ok(Self { files, folders, withheld })
    }

    fn pathspecs(&self) -> Vec<String> {
        pathspecs(&[&self.files[..], &self.folders].concat(), &self.withheld)
    }

    /// Lists the tracked files that are staged only for being in a folder. Git stages them even if they are ignored.
    fn swept_words(&self) -> Words {
        words("git ls-files --modified -z --", pathspecs(&self.folders, &[&self.withheld[..], &self.files].concat()))
    }

    fn notes(&self) -> Vec<String> {
        let count = self.withheld.len();
        Vec::from_iter((count > 0).then(|| format!("Not staged, as secret or denied: {count}.")))
    }
}

fn pathspecs(paths: &[String], but: &[String]) -> Vec<String> {
    let excluded = but.iter().map(|path| format!(":(exclude,literal){path}"));
    paths.iter().map(|path| pathspec(path)).chain(excluded).collect()
}

pub(super) fn git_add(call: &Call, view: &dyn View) -> Planned<Run> {
    let selection = Selection::new(call.texts("paths"), view)?;
    let pathspecs = selection.pathspecs();
    let mut commands = vec![
        words("git ls-files --modified --others --exclude-standard -z --", &pathspecs),
        words(&format!("{STAGED} --relative --"), &pathspecs),
    ];
    if !selection.folders.is_empty() {
        commands.push(selection.swept_words());
    }
    Ok(Run {
        notes: selection.notes(),
        reads: selection.files,
        hints: &[(
            "did not match any files",
            "A path is literal, never a pattern or an option. `.` stages everything.",
        )],
        check: Some(Check { commands, verify: before_staging }),
        ..run(view, words("git add --", pathspecs))?
    })
}

fn before_staging(printed: &[Printed], view: &dyn View) -> Planned<()> {
    if let Some(swept) = printed.get(2) {
        stages_no_secret(swept, view)?;
    }
    let mut staged = view.staged();
    staged.extend(printed[..2].iter().flat_map(Printed::names));
    staged.sort();
    staged.dedup();
    view.note_staged(if staged.len() > MAX_STAGED_REMEMBERED { Vec::new() } else { staged });
    Ok(())
}

fn stages_no_secret(swept: &Printed, view: &dyn View) -> Planned<()> {
    if swept.names().all(|name| view.shows(&name)) {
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
    let real = view.resolve(typed)?;
    let typed = typed.replace('\\', "/");
    let folder = view.resolve(path::shown(path::parent(&typed))).ok();
    let name = path::name(&typed);
    let own = folder.filter(|_| !["", ".", ".."].contains(&name)).map(|folder| path::join(&folder, name));
    Ok(own.filter(|own| view.exists(own) && own.to_lowercase() != real.to_lowercase()).unwrap_or(real))
}

pub(super) fn git_commit(call: &Call, view: &dyn View) -> Planned<Run> {
    let message = call.required("message").replace("\r\n", "\n");
    if message.trim().is_empty() {
        return Err(Refusal::error("`message` is empty. Say what the commit does."));
    }
    require(view, &["git"])?;
    let git = if call.flag(SKIP_HOOKS) { "git -c core.hooksPath=/dev/null" } else { "git" };
    let commit = words(&format!("{git} commit -m"), [message.trim()]);
    let whole_index = vec![prefix_words(), words(&format!("{STAGED} --no-relative"), NO_MORE)];
    let run = if call.flag(EVERYTHING) {
        let selection = Selection::new(vec!["."], view)?;
        let staged_contents = words(&format!("{STAGED} --relative --diff-filter=d"), NO_MORE);
        let commands = [whole_index, vec![selection.swept_words(), staged_contents]].concat();
        Run {
            check: Some(Check { commands, verify: before_committing_everything }),
            ..Run::programs("", vec![words("git add --", selection.pathspecs()), commit])
        }
    } else if call.texts("paths").is_empty() {
        let check = Check { commands: whole_index, verify: before_committing_index };
        Run { check: Some(check), ..Run::programs("", vec![commit]) }
    } else {
        let selection = Selection::new(call.texts("paths"), view)?;
        if let Some(folder) = selection.folders.first() {
            let folder = one_line(path::shown(folder), 200);
            return Err(Refusal::error(format!("`{folder}` is a folder. Name each file, or stage it with git_add.")));
        }
        let pathspecs = selection.pathspecs();
        // A deleted file need not be added, and cannot be once its deletion is staged.
        let present: Vec<_> =
            selection.files.iter().filter(|file| view.exists(file)).map(|file| pathspec(file)).collect();
        let add = (!present.is_empty()).then(|| words(&format!("{git} add --"), present));
        let commit = [commit, words("--only --", pathspecs)].concat();
        Run { reads: selection.files, ..Run::programs("", add.into_iter().chain([commit]).collect()) }
    };
    // A hook may run the tests, and one that is ended halfway can leave the index stashed.
    Ok(Run { timeout: Some(LONG_SECONDS), outside_sandbox: true, ..run })
}

fn before_committing_everything(printed: &[Printed], view: &dyn View) -> Planned<()> {
    staged_in_project(printed)?;
    stages_no_secret(&printed[2], view)?;
    match printed[3].names().find(|name| !view.shows(name)) {
        Some(name) => Err(Refusal::error(format!(
            "Nothing was committed: `{}` is staged, and is secret or denied. Unstage it, or commit it with git itself.",
            one_line(&name, 200)
        ))),
        None => Ok(()),
    }
}

/// A conversation that has staged nothing can only mean what the user staged. One that has may not know of the rest.
fn before_committing_index(printed: &[Printed], view: &dyn View) -> Planned<()> {
    let remembered = view.staged();
    let (own, others): (Vec<_>, Vec<_>) =
        staged_in_project(printed)?.into_iter().partition(|name| remembered.binary_search(name).is_ok());
    if !own.is_empty() && !others.is_empty() {
        return Err(Refusal::error(format!(
            "Nothing was committed: these are staged too, and not by your git_add: {}. \
             To commit only your files, name them in `paths`. If the user wants the others in, git_add them.",
            listed(&others, view)
        )));
    }
    view.note_staged(Vec::new());
    view.remark(format!("The commit holds: {}.", listed(&[own, others].concat(), view)));
    Ok(())
}

/// The staged files. In a subfolder of a repository, the user may have staged work of their own elsewhere.
fn staged_in_project(printed: &[Printed]) -> Planned<Vec<String>> {
    let prefix = prefix(&printed[0])?;
    let names: Vec<_> = printed[1].names().collect();
    let inside: Vec<_> = names.iter().filter_map(|name| path::beneath(name, &prefix)).map(String::from).collect();
    match names.len() - inside.len() {
        0 => Ok(inside),
        count => Err(Refusal::error(format!(
            "Nothing was committed: files outside the project are staged too ({count}). Ask the user to commit or unstage them."
        ))),
    }
}

/// The names that the model may see, and a count of the rest.
fn listed(names: &[String], view: &dyn View) -> String {
    let mut shown: Vec<_> = names.iter().filter(|name| view.shows(name)).cloned().collect();
    let hidden = names.len() - shown.len();
    if hidden > 0 {
        shown.insert(0, format!("{hidden} secret or denied"));
    }
    one_line(&shown.join(", "), 800)
}
