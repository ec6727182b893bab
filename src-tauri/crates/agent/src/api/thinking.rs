//! Parts a leading `<think>…</think>` from the text, for servers that leave it there.

use crate::Event;

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

#[derive(Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Start,
    Thinking,
    Text,
}

#[derive(Default)]
pub(super) struct Splitter {
    stage: Stage,
    /// What may yet turn out to be a tag.
    held: String,
}

impl Splitter {
    /// Tells of `more`, and gives the part that is text.
    pub fn take(&mut self, more: &str, emit: &dyn Fn(Event)) -> String {
        self.held += more;
        if self.stage == Stage::Start {
            let start = self.held.trim_start();
            match start.strip_prefix(OPEN) {
                Some(rest) => {
                    self.held = rest.to_owned();
                    self.stage = Stage::Thinking;
                }
                None if OPEN.starts_with(start) => return String::new(),
                None => self.stage = Stage::Text,
            }
        }
        if self.stage == Stage::Thinking {
            if let Some((thought, rest)) = self.held.split_once(CLOSE) {
                emit(Event::Thinking(thought.into()));
                self.held = rest.to_owned();
                self.stage = Stage::Text;
            } else {
                let doubt = self.held.rfind('<').filter(|at| CLOSE.starts_with(&self.held[*at..]));
                emit(Event::Thinking(self.held.drain(..doubt.unwrap_or(self.held.len())).collect()));
            }
        }
        if self.stage == Stage::Text { self.end(emit) } else { String::new() }
    }

    /// Gives what is held back.
    pub fn end(&mut self, emit: &dyn Fn(Event)) -> String {
        let text = std::mem::take(&mut self.held);
        if !text.is_empty() {
            emit(Event::Text(text.clone()));
        }
        text
    }
}
