//! `/tasks`, `/diff` and `/undo task`.

use anyhow::{Context, Result};
use codedrop_engine::view::{ErrorCode, Settlement, Step, TakeBack, Task, TaskPiece};
use codedrop_words::{t, task_title};

use super::Terminal;
use crate::asking::picking::Picking;
use crate::commands::tasks;
use crate::console::style::DIM;
use crate::console::{Screen, external, keys};
use crate::render::Page;

impl Terminal<'_> {
    pub(super) fn list_tasks(&mut self, search: &str) -> Result<()> {
        let found = tasks::latest(&self.session.engine, &self.project.id, search)?;
        self.transcript.answer(&if found.is_empty() { t!("task.none") } else { tasks::listing(&found) });
        Ok(())
    }

    fn find_task(&self, conversation: &str, number: &str) -> Result<Task> {
        let number = (!number.is_empty()).then(|| number.parse().ok().with_context(|| t!("task.unknown", number)));
        tasks::find(&self.session.engine, &self.project.id, number.transpose()?, Some(conversation))
    }

    pub(super) fn show_diff(&mut self, conversation: &str, number: &str) -> Result<()> {
        let task = self.find_task(conversation, number)?;
        let mut page = Page::for_questions();
        page.task(&task);
        page.files(&self.session.engine.task_diff(&task.id)?);
        external::page(&mut self.transcript.screen, &page.text, &self.session.interrupts);
        Ok(())
    }

    /// Shows what taking a task back would do, and does it once the user has settled each conflict and said yes.
    pub(super) fn undo_task(&mut self, conversation: &str, number: &str) -> Result<()> {
        let task = self.find_task(conversation, number)?;
        let said = match self.agree_on_take_back(&task) {
            Ok(Some(request)) => {
                self.session.engine.take_back(&task.id, &request)?;
                t!("task.undone", request = task_title(&task.request), again = "/undo")
            }
            Ok(None) => t!("task.kept"),
            Err(error) => match error.downcast_ref::<codedrop_engine::view::Error>() {
                Some(error) if error.code == ErrorCode::NothingToUndo => t!("rewind.nothing_to_undo"),
                _ => return Err(error),
            },
        };
        self.transcript.answer(&said);
        Ok(())
    }

    /// `None` if the user would rather not.
    fn agree_on_take_back(&mut self, task: &Task) -> Result<Option<TakeBack>> {
        let engine = &self.session.engine;
        let screen = &mut self.transcript.screen;
        let diff = Step { files: engine.task_diff(&task.id)?, ..Step::default() };
        let mut request = TakeBack::default();
        loop {
            let mut preview = engine.preview_take_back(&task.id, &request)?;
            let mut page = Page::for_questions();
            page.task(task);
            show(&page, screen);
            // The conflicts are settled first, so that the diff which gets the yes is the one that is written.
            for conflict in &preview.conflicts {
                let mut page = Page::for_questions();
                page.take_back_conflicts(std::slice::from_ref(conflict));
                show(&page, screen);
                let takes_back = keys::confirm(screen, &t!("conflict.question"))?;
                request
                    .settled
                    .insert(conflict.id.clone(), if takes_back { Settlement::TakeBack } else { Settlement::Keep });
            }
            if !preview.conflicts.is_empty() {
                preview = engine.preview_take_back(&task.id, &request)?;
            }
            let mut page = Page::for_questions();
            page.take_back(&preview);
            show(&page, screen);
            screen.gap();
            if preview.files.is_empty() {
                return Ok(None);
            }
            let picking = Picking::of(&diff);
            if picking.is_some() {
                screen.say(DIM, &t!("task.pick"));
            }
            let answer = keys::ask_afresh(screen, &t!("task.question"))?;
            let Some(picking) = picking.filter(|_| answer.eq_ignore_ascii_case("p")) else {
                let is_yes = keys::yes_or_no(&answer) == Some(true);
                return Ok(is_yes.then_some(TakeBack { fingerprint: Some(preview.fingerprint), ..request }));
            };
            let pieces = pick(picking, &diff, screen)?;
            if pieces.is_empty() {
                return Ok(None);
            }
            request = TakeBack { only: Some(pieces), ..TakeBack::default() };
        }
    }
}

fn show(page: &Page, screen: &mut Screen) {
    screen.gap();
    screen.line(page.text.trim_matches('\n'));
}

fn pick(mut picking: Picking, diff: &Step, screen: &mut Screen) -> Result<Vec<TaskPiece>> {
    loop {
        show(&picking.page(diff), screen);
        let (number, count) = picking.place();
        if picking.take(keys::confirm(screen, &t!("pick.undo", number, count))?, "").is_some() {
            return Ok(picking.pieces(diff));
        }
    }
}
