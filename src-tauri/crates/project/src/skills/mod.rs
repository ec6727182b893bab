//! Skills, subagents and slash commands.

mod files;
mod front_matter;

use codedrop_protocol::{Output, Rest, one_line};
use files::PromptFile;
pub(crate) use files::PromptFileKind;
use front_matter::Page;

use crate::{Error, Result, Workspace};

const NO_SKILL: &str = "There are no skills yet. Each is a file .codedrop/skills/NAME/SKILL.md.";
const MAX_DESCRIPTION_CHARS: usize = 1024;

/// `skills/NAME/SKILL.md`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Skill {
    pub name: String,
    pub description: String,
    pub body: String,
    /// Its folder, if that is in the project.
    pub folder: Option<String>,
}

/// `agents/NAME.md`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Subagent {
    pub name: String,
    pub description: String,
    pub model: Option<String>,
    /// As they were typed, so aliases among them. `None` leaves it every tool that reads.
    pub tools: Option<Vec<String>>,
    pub prompt: String,
}

/// `commands/NAME.md`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SlashCommand {
    /// Without the slash.
    pub name: String,
    pub description: String,
    pub body: String,
}

/// With none in the front matter, the first line of the body stands in.
fn description(page: &Page) -> String {
    let first_line = || page.body.lines().next().unwrap_or_default().trim_start_matches('#').to_owned();
    one_line(&page.text("description").unwrap_or_else(first_line), MAX_DESCRIPTION_CHARS)
}

impl Skill {
    fn of(file: PromptFile) -> std::result::Result<Self, String> {
        let page = file.page?;
        Ok(Self { name: file.name, description: description(&page), body: page.body, folder: file.folder })
    }

    /// What a model is given when the skill is used.
    pub fn instructions(&self) -> Output {
        let (files, advice) = match &self.folder {
            Some(folder) => (format!(" (its files are in {folder}/)"), format!("read the rest in {folder}/SKILL.md")),
            None => (String::new(), "call use_skill alone for more of it".into()),
        };
        Output::from(format!("Follow this, from the skill {}{files}:", self.name))
            .quote(&self.body, Rest::Start { advice })
    }
}

/// A file with a mistake is left out of these lists, and named by [`Workspace::prompt_file_problems`].
impl Workspace {
    pub fn skills(&self) -> Vec<Skill> {
        self.prompt_files(PromptFileKind::Skill).into_iter().filter_map(|file| Skill::of(file).ok()).collect()
    }

    pub fn subagents(&self) -> Vec<Subagent> {
        let subagent = |file: PromptFile| {
            let page = file.page.ok()?;
            Some(Subagent {
                name: file.name,
                description: description(&page),
                model: page.text("model").filter(|model| model != "inherit"),
                tools: page.list("tools"),
                prompt: page.body,
            })
        };
        self.prompt_files(PromptFileKind::Subagent).into_iter().filter_map(subagent).collect()
    }

    pub fn slash_commands(&self) -> Vec<SlashCommand> {
        let command = |file: PromptFile| {
            let page = file.page.ok()?;
            Some(SlashCommand { name: file.name, description: description(&page), body: page.body })
        };
        self.prompt_files(PromptFileKind::Command).into_iter().filter_map(command).collect()
    }

    /// The skills' names and descriptions, and what is wrong with those that cannot be used.
    pub fn list_skills(&self) -> Output {
        let line = |file: PromptFile| match Skill::of(file) {
            Ok(Skill { name, description, .. }) => format!("{name}: {description}\n"),
            Err(problem) => format!("(unusable) {problem}\n"),
        };
        match self.prompt_files(PromptFileKind::Skill).into_iter().map(line).collect::<String>() {
            text if text.is_empty() => NO_SKILL.into(),
            text => {
                Output::from("Load one with use_skill.").quote(text, Rest::Start { advice: "there are more".into() })
            }
        }
    }

    /// The skill with this name or folder. The error says what is wrong with it, or which skills there are.
    pub fn skill(&self, name: &str) -> Result<Skill> {
        let files = self.prompt_files(PromptFileKind::Skill);
        let known = match files.iter().map(|file| file.name.as_str()).collect::<Vec<_>>().join(", ") {
            names if names.is_empty() => NO_SKILL.into(),
            names => format!("The skills are: {}.", one_line(&names, 800)),
        };
        let is_named = |file: &PromptFile| [&file.name, &file.stem].iter().any(|own| own.eq_ignore_ascii_case(name));
        let missing = || Error::NotFound(format!("There is no skill `{}`. {known}", one_line(name, 80)));
        Skill::of(files.into_iter().find(is_named).ok_or_else(missing)?).map_err(faulty)
    }

    /// The mistakes in skills, subagents and commands, each with its file and line.
    pub fn prompt_file_problems(&self) -> Vec<String> {
        let files = PromptFileKind::ALL.into_iter().flat_map(|kind| self.prompt_files(kind));
        files.filter_map(|file| file.page.err()).collect()
    }
}

pub(crate) fn faulty(problem: String) -> Error {
    Error::Invalid(format!("{problem}."))
}
