//! Finds out what a first message says of a project: how it stands, and the code that fits the request.
//!
//! Nobody is asked here, so only what the rules allow unasked is read or run, and a secret never is.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use codedrop_code::{Passage, Ranker, Ranking};
use codedrop_files::{Excerpt, Kind, Walker};
use codedrop_policy::{Access, Author, Command, CommandText, Place, Verdict, line_of};
use codedrop_project::{GuardedView, Workspace};
use codedrop_protocol::prompt::{self, Guidance, ProjectState};
use codedrop_protocol::{Output, Rest, one_line};
use codedrop_tools::{Printed, READING_TOOLS, Repository, View, Words};
use parking_lot::Mutex;

/// Leaves time to save the index and to rank, so that a first message takes under five seconds.
const INDEXING_TIMEOUT: Duration = Duration::from_millis(3300);
/// So many files are read even past that time, until the second, so that a busy computer or a slow MCP server does not
/// cost an ordinary project its code.
const MIN_INDEXED_FILES: usize = 3000;
const SLOW_INDEXING_TIMEOUT: Duration = Duration::from_secs(12);
const GIT_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_GIT_BYTES: usize = 1 << 20;
/// With more changed files than this, being one of them says little.
const MAX_FAVOURED: usize = 30;
const MAX_OUTLINE_BYTES: usize = 3000;
/// The outline has this part of the room.
const OUTLINE_DIVISOR: usize = 32;
/// The guidance for the quoted files' folders has at most this part.
const GUIDANCE_DIVISOR: usize = 8;
/// The section's own words.
const HEADING_BYTES: usize = 260;

/// Is held by the one thread that completes an index.
static COMPLETING: Mutex<()> = Mutex::new(());

/// What to choose code for.
pub(crate) struct Wish<'a> {
    pub request: &'a str,
    /// When the user began to wait.
    pub started: Instant,
    pub changed: &'a [String],
    /// The user has left these files out, or they go with the request already.
    pub without: &'a [&'a str],
    pub max_bytes: usize,
}

/// The code for one request.
#[derive(Default)]
pub(crate) struct Quoted {
    /// Its section of the message.
    pub text: String,
    pub read: Vec<(String, Excerpt)>,
    /// The subfolders' `AGENTS.md` that go with it.
    pub guided: Vec<String>,
    /// Some files were not indexed in time.
    pub is_partial: bool,
}

/// Chooses the code for a request. Nothing is kept in memory; a large project's index is a file in the `data` folder.
pub(crate) fn quote(workspace: &Workspace, data: &Path, wish: &Wish<'_>) -> Quoted {
    let is_on = workspace.config.run.quote_code.unwrap_or(true);
    if !is_on || wish.request.trim().is_empty() || wish.max_bytes <= HEADING_BYTES {
        return Quoted::default();
    }
    let view = GuardedView::new(workspace, READING_TOOLS);
    let files_read = AtomicUsize::new(0);
    let is_late = || {
        let has_enough = files_read.fetch_add(1, Ordering::Relaxed) >= MIN_INDEXED_FILES;
        wish.started.elapsed() > if has_enough { INDEXING_TIMEOUT } else { SLOW_INDEXING_TIMEOUT }
    };
    let ranker = Ranker {
        root: &workspace.root,
        visible: &|path| is_readable(workspace, path),
        changed: if wish.changed.len() <= MAX_FAVOURED { wish.changed } else { &[] },
        cache: Some(&index_file(data, &workspace.project.id)),
        stopped: &is_late,
    };
    // The view also knows a file by its hard links, which is too slow to ask of every file.
    let is_quotable = |path: &str| !wish.without.contains(&path) && view.withheld(&format!("./{path}")).is_none();
    let ranking = ranker.rank(wish.request, &is_quotable);
    // The size of a heading or a fence is known only once it is written.
    let mut room = wish.max_bytes - HEADING_BYTES;
    loop {
        let (text, guided) = section(workspace, &view, &ranking, room);
        let read = view.read.take();
        if text.len() <= wish.max_bytes {
            return Quoted { text, read, guided, is_partial: ranking.unread > 0 };
        } else if room == 0 {
            return Quoted::default();
        }
        room = room.saturating_sub((text.len() - wish.max_bytes).max(room / 200 + 1));
    }
}

/// Indexes the rest of a project on a thread of its own, for as long as the process lasts.
pub(crate) fn complete_index(workspace: Workspace, data: &Path) {
    let cache = index_file(data, &workspace.project.id);
    std::thread::spawn(move || {
        if let Some(_alone) = COMPLETING.try_lock() {
            let visible = &|path: &str| is_readable(&workspace, path);
            Ranker { root: &workspace.root, visible, changed: &[], cache: Some(&cache), stopped: &|| false }
                .complete_index();
        }
    });
}

/// Deletes a project's index. Most projects have none, and one that stays does no harm.
#[expect(clippy::disallowed_methods, reason = "the index is kept in the data folder")]
pub(crate) fn forget_index(data: &Path, project: &str) {
    drop(std::fs::remove_file(index_file(data, project)));
}

fn index_file(data: &Path, project: &str) -> PathBuf {
    data.join("word-indexes").join(project)
}

fn is_readable(workspace: &Workspace, path: &str) -> bool {
    let place = workspace.place_at(path);
    // The guidance is in the message already, and the definitions of MCP servers may hold tokens.
    let is_ours = path.split('/').any(|part| [".codedrop", ".foxcode", ".mcp.json", "AGENTS.md"].contains(&part));
    !is_ours && !place.is_secret() && workspace.policy.judge(READING_TOOLS).read(&place).verdict == Verdict::Allow
}

/// Writes the passages and the outline that fit in about `room` bytes. Also gives the guidance files that it adds.
fn section(workspace: &Workspace, view: &GuardedView<'_>, ranking: &Ranking, room: usize) -> (String, Vec<String>) {
    let outline_bytes = (room / OUTLINE_DIVISOR).min(MAX_OUTLINE_BYTES);
    let passages = ranking.passages(room - outline_bytes);
    let mut shown = passages.iter().fold(Output::default(), |shown, passage| shown.then(show(view, passage)));
    let mut met = HashSet::new();
    let mut guided = Vec::new();
    let mut guidance_room = room / GUIDANCE_DIVISOR;
    let files = passages.chunk_by(|a, b| a.path == b.path).map(|of_file| &of_file[0].path);
    for Guidance { file, text } in files.flat_map(|path| workspace.guidance_above(path)) {
        if !met.insert(file.clone()) {
            continue;
        }
        let said = format!("For files in its folder, follow {}", one_line(&file, 300));
        shown = match guidance_room.checked_sub(text.len()) {
            Some(left) => {
                guidance_room = left;
                guided.push(file);
                shown.say(format!("{said}:")).quote(text, Rest::Start { advice: String::new() })
            }
            None => shown.say(format!("{said}. Read it before you change them.")),
        };
    }
    (prompt::code_section(&shown, &ranking.outline(&passages, outline_bytes), ranking.unread), guided)
}

/// Reads a passage as `read_file` would, in several parts if it is longer than one read.
fn show(view: &GuardedView<'_>, passage: &Passage) -> Output {
    let mut output = Output::default();
    let mut inside = passage.inside.as_ref().map(|name| format!(", in {name}"));
    let mut first = passage.first_line as u64;
    let last = passage.last_line as u64;
    while first <= last
        && let Ok(Excerpt { text, count: count @ 1.., total, .. }) =
            view.read(&format!("./{}", passage.path), first, Some(last))
    {
        let lines = format!("{first}-{} of {}", first + count - 1, total.unwrap_or(last));
        let heading = format!("{}, lines {lines}{}:", passage.path, inside.take().unwrap_or_default());
        output = output.say(one_line(&heading, 900)).quote(text, Rest::Lines { first, more: None });
        first += count;
    }
    output
}

/// Finds the branch, the changed files, and the commands that test the project.
pub(crate) fn state_of(workspace: &Workspace) -> ProjectState {
    let view = GuardedView::new(workspace, &[]);
    let mut state = ProjectState::default();
    if view.in_repository() {
        let repository = Repository::new(&view, ask_git(workspace).as_deref());
        state.branch = repository.branch;
        state.is_guessed = repository.changed.is_none();
        state.changed = repository.changed.unwrap_or_else(|| saved_since_git_looked(workspace, &view));
    }
    if let Some((tests, shell)) = codedrop_tools::test_command(&view).zip(workspace.shell().ok()) {
        let folder = if tests.folder.is_empty() { String::new() } else { format!(" in `{}`", tests.folder) };
        let proviso = if tests.needs_install { ", once its packages are installed" } else { "" };
        state.tests = Some(format!("`{}`{folder}{proviso}", line_of(&tests.commands, shell.dialect())));
    }
    state.check.clone_from(&workspace.config.run.check);
    state
}

/// Git obeys the project's configuration, so it is asked only where its status tool would run unasked.
fn ask_git(workspace: &Workspace) -> Option<Vec<Printed>> {
    let commands = Repository::commands();
    let access = Access::Run(Box::new(Command {
        text: CommandText::GitQueries(commands.clone()),
        dialect: workspace.shell().ok()?.dialect(),
        folder: Place::default(),
        reads: Vec::new(),
        changes: Vec::new(),
        confinement: None,
    }));
    let ruling = workspace.judge(&[Repository::TOOL], &access, Author::Model);
    if ruling.decision.verdict != Verdict::Allow {
        return None;
    }
    let ask = |words: &Words| {
        let answer =
            codedrop_process::ask_git(&words[1..], workspace.root.path(), MAX_GIT_BYTES, GIT_TIMEOUT, &|| false);
        answer
            .ok()
            .filter(|answer| answer.succeeded)
            .map(|answer| Printed { bytes: answer.output, ..Printed::default() })
    };
    commands.iter().map(ask).collect()
}

fn saved_since_git_looked(workspace: &Workspace, view: &dyn View) -> Vec<String> {
    let Ok(Some(index)) = workspace.root.stat(".git/index") else { return Vec::new() };
    let mut files = Walker::new(&workspace.root).with_stats().walk("");
    files.retain(|it| it.kind == Kind::File && !it.ignored && it.stat.is_some_and(|stat| stat.times.0 > index.times.0));
    files.into_iter().map(|found| found.path).filter(|path| view.shows(path)).collect()
}
