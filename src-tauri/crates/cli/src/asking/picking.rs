//! Goes through a step part by part, so that the user can take some of its hunks and commands.

use std::collections::BTreeMap;

use codedrop_engine::view::{Answer, Choice, Declined, Step, TaskPiece};
use codedrop_words::t;

use crate::render::Page;

/// What one yes or no is about, by its indexes in the step.
enum Part {
    /// Whole files, which stand or fall together.
    Files(Vec<usize>),
    Hunk(usize, usize),
    Command(usize),
}

pub struct Picking {
    parts: Vec<Part>,
    /// The answers so far.
    taken: Vec<bool>,
    notes: Vec<String>,
}

impl Picking {
    /// `None` if the step has but one part.
    pub fn of(step: &Step) -> Option<Self> {
        let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (index, file) in step.files.iter().enumerate() {
            groups.entry(file.group).or_default().push(index);
        }
        let mut parts = Vec::new();
        for (index, file) in step.files.iter().enumerate() {
            match groups.remove(&file.group) {
                Some(group) if group.len() == 1 && file.divisible && file.hunks.len() > 1 => {
                    parts.extend((0..file.hunks.len()).map(|hunk| Part::Hunk(index, hunk)));
                }
                Some(group) => parts.push(Part::Files(group)),
                None => {}
            }
        }
        parts.extend((0..step.commands.len()).map(Part::Command));
        (parts.len() > 1).then_some(Self { parts, taken: Vec::new(), notes: Vec::new() })
    }

    /// The number of the part that is asked about, from 1, and how many there are.
    pub fn place(&self) -> (usize, usize) {
        (self.taken.len() + 1, self.parts.len())
    }

    pub fn prompt(&self) -> String {
        let (number, count) = self.place();
        match self.parts.get(self.taken.len()) {
            Some(Part::Command(_)) => t!("pick.run", number, count),
            _ => t!("pick.take", number, count),
        }
    }

    /// The part that is asked about.
    pub fn page(&self, step: &Step) -> Page {
        let mut page = Page::for_questions();
        match self.parts.get(self.taken.len()) {
            Some(Part::Files(files)) => {
                for file in files {
                    page.file(&step.files[*file]);
                }
            }
            Some(Part::Hunk(file, hunk)) => {
                page.file_heading(&step.files[*file]);
                page.hunk(&step.files[*file].hunks[*hunk]);
            }
            Some(Part::Command(command)) => page.command(&step.commands[*command]),
            None => {}
        }
        page
    }

    /// Takes a yes or a no to the part that is asked about. After the last, gives the answer to the whole step.
    pub fn take(&mut self, is_taken: bool, note: &str) -> Option<Answer> {
        self.taken.push(is_taken);
        if !note.is_empty() {
            self.notes.push(note.into());
        }
        (self.taken.len() == self.parts.len()).then(|| self.answer())
    }

    /// The files and hunks that were taken, for a step that is made of a task's diff.
    pub fn pieces(&self, step: &Step) -> Vec<TaskPiece> {
        let piece = |file: &usize, hunk| TaskPiece { path: step.files[*file].path.clone(), hunk };
        let mut pieces = Vec::new();
        for (part, _) in self.parts.iter().zip(&self.taken).filter(|(_, is_taken)| **is_taken) {
            match part {
                Part::Files(files) => pieces.extend(files.iter().map(|file| piece(file, None))),
                Part::Hunk(file, hunk) => pieces.push(piece(file, Some(*hunk))),
                Part::Command(_) => {}
            }
        }
        pieces
    }

    fn answer(&self) -> Answer {
        let note = self.notes.join("\n");
        if !self.taken.contains(&true) {
            return Answer::Reject { note };
        }
        let mut declined = Declined::default();
        let mut commands = Vec::new();
        for (part, _) in self.parts.iter().zip(&self.taken).filter(|(_, is_taken)| !**is_taken) {
            match part {
                Part::Files(files) => declined.files.extend(files),
                Part::Hunk(file, hunk) => declined.hunks.push((*file, *hunk)),
                Part::Command(command) => commands.push(*command),
            }
        }
        let choice = Choice {
            declined: Some(declined),
            declined_commands: Some(commands),
            note: Some(note),
            ..Choice::default()
        };
        Answer::Approve { choice }
    }
}
