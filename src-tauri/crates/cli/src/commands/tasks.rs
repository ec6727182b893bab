//! `tasks`, `diff` and `undo --task`: a request with all that followed from it.

use anyhow::{Context, Result, bail};
use codedrop_agent::slash::table;
use codedrop_engine::Engine;
use codedrop_engine::view::{ErrorCode, Settlement, TakeBack, Task};
use codedrop_words::{local_time, t, task_outcome, task_title};
use serde_json::json;

use crate::arguments::Steps;
use crate::render::Page;
use crate::session::Session;

const TASKS_LISTED: usize = 30;

pub fn list(session: &Session, search: &str) -> Result<()> {
    let tasks = latest(&session.engine, &session.project()?.id, search)?;
    if tasks.is_empty() {
        eprintln!("{}", t!("task.none"));
    }
    session.report(&json!({ "tasks": tasks }), || listing(&tasks))
}

/// The latest tasks that have each word of `search`.
pub fn latest(engine: &Engine, project: &str, search: &str) -> Result<Vec<Task>> {
    Ok(engine.tasks(project, search, None, TASKS_LISTED)?)
}

pub fn listing(tasks: &[Task]) -> String {
    let row = |task: &Task| {
        [format!("{:>4}", task.cursor), local_time(task.created_at), task_outcome(task), task_title(&task.request)]
    };
    table(tasks.iter().map(row), "")
}

/// The task with this number in the listing, or else the latest whose changes stand: in `conversation`, if it has one.
pub fn find(engine: &Engine, project: &str, number: Option<i64>, conversation: Option<&str>) -> Result<Task> {
    if let Some(number) = number {
        let found = engine.tasks(project, "", Some(number.saturating_add(1)), 1)?.pop();
        return found.filter(|task| task.cursor == number).with_context(|| t!("task.unknown", number));
    }
    let mut before = None;
    loop {
        let mut page = engine.tasks(project, "", before, TASKS_LISTED)?;
        before = Some(page.last().with_context(|| t!("task.none_standing"))?.cursor);
        page.retain(|task| task.files > 0);
        let own = page.iter().position(|task| Some(task.conversation.as_str()) == conversation);
        if !page.is_empty() {
            return Ok(page.swap_remove(own.unwrap_or(0)));
        }
    }
}

pub fn diff(session: &Session, number: Option<i64>) -> Result<()> {
    let task = find(&session.engine, &session.project()?.id, number, None)?;
    let files = session.engine.task_diff(&task.id)?;
    let mut page = Page::plain();
    page.task(&task);
    page.files(&files);
    session.report(&json!({ "task": task, "files": files }), || page.text)
}

/// Takes a task back. Like any undo on the command line, it asks nothing, and refuses a conflict unless it is forced.
pub fn undo(session: &Session, number: Option<i64>, steps: &Steps) -> Result<()> {
    let engine = &session.engine;
    let task = find(engine, &session.project()?.id, number, None)?;
    let otherwise = steps.force.then_some(Settlement::TakeBack);
    let request = TakeBack { keep: steps.kept_paths(), otherwise, ..TakeBack::default() };
    if steps.dry_run {
        let preview = engine.preview_take_back(&task.id, &request)?;
        let mut page = Page::plain();
        page.task(&task);
        page.take_back(&preview);
        page.take_back_conflicts(&preview.conflicts);
        return session.report(&preview, || page.text);
    }
    match engine.take_back(&task.id, &request) {
        Err(error) if error.code == ErrorCode::Conflict => {
            let mut page = Page::for_questions();
            page.take_back_conflicts(&engine.preview_take_back(&task.id, &request)?.conflicts);
            eprint!("{}", page.text);
            bail!(t!("task.pass_force"));
        }
        Err(error) if error.code == ErrorCode::NothingToUndo => {
            session.report(&json!({ "changes": [] }), || t!("rewind.nothing_to_undo"))
        }
        change => {
            let change = change?;
            let said = t!("task.undone", request = task_title(&task.request), again = "`codedrop undo`");
            session.report(&json!({ "changes": [&change] }), || {
                format!("{said}\n{}", codedrop_words::change_line(&change))
            })
        }
    }
}
