//! Skills, subagents and slash commands: the project's own first, then the user's.

mod front_matter;

use codedrop_files::path;
use codedrop_policy::CONFIG_FOLDERS;
use codedrop_protocol::{Output, Rest, one_line};
use front_matter::Page;

use crate::config::settings::read_text;
use crate::workspace::Workspace;
use crate::{Error, Result};

const NO_SKILL: &str = "There are no skills yet. Each is a file .codedrop/skills/NAME/SKILL.md.";
const MAX_OF_A_KIND: usize = 500;
const MAX_NAME_CHARS: usize = 80;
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shelf {
    Skills,
    Agents,
    Commands,
}

/// One file on a shelf.
pub(crate) struct Item {
    /// The name of its file or folder.
    pub stem: String,
    /// `None` for one of the user's own.
    path: Option<String>,
    pub page: std::result::Result<Page, String>,
}

impl Shelf {
    fn folder(self) -> &'static str {
        match self {
            Self::Skills => "skills",
            Self::Agents => "agents",
            Self::Commands => "commands",
        }
    }

    /// The stem and the file that an entry of the shelf's folder stands for.
    fn file_of(self, entry: &str) -> Option<(String, String)> {
        let (stem, ending) = entry.rsplit_once('.').unwrap_or((entry, ""));
        match self {
            _ if entry.starts_with('.') => None,
            Self::Skills => Some((entry.into(), path::join(entry, "SKILL.md"))),
            _ => ending.eq_ignore_ascii_case("md").then(|| (stem.into(), entry.into())),
        }
    }
}

impl Item {
    fn name(&self, shelf: Shelf) -> String {
        let given = self.page.as_ref().ok().filter(|_| shelf != Shelf::Commands).and_then(|page| page.text("name"));
        one_line(given.as_deref().unwrap_or(&self.stem), MAX_NAME_CHARS)
    }

    fn skill(self) -> std::result::Result<Skill, String> {
        let (name, page) = (self.name(Shelf::Skills), self.page?);
        let folder = self.path.map(|file| path::parent(&file).into());
        Ok(Skill { name, description: description(&page), body: page.body, folder })
    }
}

/// With none in the front matter, the first line of the body stands in.
fn description(page: &Page) -> String {
    let first_line = || page.body.lines().next().unwrap_or_default().trim_start_matches('#').to_owned();
    one_line(&page.text("description").unwrap_or_else(first_line), MAX_DESCRIPTION_CHARS)
}

impl Skill {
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

impl Workspace {
    pub fn skills(&self) -> Vec<Skill> {
        self.shelf(Shelf::Skills).into_iter().filter_map(|item| item.skill().ok()).collect()
    }

    /// The skills' names and descriptions, and what is wrong with those that cannot be used.
    pub fn list_skills(&self) -> Output {
        let line = |item: Item| match item.skill() {
            Ok(Skill { name, description, .. }) => format!("{name}: {description}\n"),
            Err(problem) => format!("(unusable) {problem}\n"),
        };
        match self.shelf(Shelf::Skills).into_iter().map(line).collect::<String>() {
            text if text.is_empty() => NO_SKILL.into(),
            text => {
                Output::from("Load one with use_skill.").quote(text, Rest::Start { advice: "there are more".into() })
            }
        }
    }

    /// The skill with this name or folder. The error says what is wrong with it, or which skills there are.
    pub fn skill(&self, name: &str) -> Result<Skill> {
        let items = self.shelf(Shelf::Skills);
        let known = match items.iter().map(|item| item.name(Shelf::Skills)).collect::<Vec<_>>().join(", ") {
            names if names.is_empty() => NO_SKILL.into(),
            names => format!("The skills are: {}.", one_line(&names, 800)),
        };
        let named =
            |item: &Item| [&item.name(Shelf::Skills), &item.stem].iter().any(|own| own.eq_ignore_ascii_case(name));
        let missing = || Error::NotFound(format!("There is no skill `{}`. {known}", one_line(name, 80)));
        items.into_iter().find(named).ok_or_else(missing)?.skill().map_err(faulty)
    }

    /// The mistakes in skills, subagents and commands, each with its file and line.
    pub fn prompt_file_problems(&self) -> Vec<String> {
        let items = [Shelf::Skills, Shelf::Agents, Shelf::Commands].into_iter().flat_map(|shelf| self.shelf(shelf));
        items.filter_map(|item| item.page.err()).collect()
    }

    pub(crate) fn shelf(&self, shelf: Shelf) -> Vec<Item> {
        let mut items = Vec::new();
        for folder in CONFIG_FOLDERS.map(|config| path::join(config, shelf.folder())) {
            let entries = self.root.resolve(&folder).and_then(|real| self.root.names(&real.path)).unwrap_or_default();
            for (stem, file) in entries.iter().filter_map(|entry| shelf.file_of(entry)).take(MAX_OF_A_KIND) {
                let file = path::join(&folder, &file);
                let page = self.guidance_at(&file).map(|found| Page::parse(&found.text, &file));
                items.extend(page.map(|page| Item { stem, path: Some(file), page }));
            }
        }
        let own = self.config_dir.join(shelf.folder());
        let entries = std::fs::read_dir(&own).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.filter_map(|entry| shelf.file_of(entry.file_name().to_str()?)).collect();
        files.sort();
        for (stem, file) in files.into_iter().take(MAX_OF_A_KIND) {
            let (file, shown) = (own.join(&file), format!("the user's own {}/{file}", shelf.folder()));
            let page = read_text(&file, &shown).transpose().map(|text| Page::parse(&text?, &shown));
            items.extend(page.map(|page| Item { stem, path: None, page }));
        }
        let mut names = std::collections::HashSet::new();
        items.retain(|item| names.insert(item.name(shelf).to_lowercase()));
        items
    }
}

pub(crate) fn faulty(problem: String) -> Error {
    Error::Invalid(format!("{problem}."))
}

/// A file with a mistake is left out of these lists, and named by [`Workspace::prompt_file_problems`].
impl Workspace {
    pub fn subagents(&self) -> Vec<Subagent> {
        let subagent = |item: Item| {
            let (name, page) = (item.name(Shelf::Agents), item.page.ok()?);
            let model = page.text("model").filter(|model| model != "inherit");
            Some(Subagent {
                name,
                description: description(&page),
                model,
                tools: page.list("tools"),
                prompt: page.body,
            })
        };
        self.shelf(Shelf::Agents).into_iter().filter_map(subagent).collect()
    }

    pub fn slash_commands(&self) -> Vec<SlashCommand> {
        let command = |item: Item| {
            let (name, page) = (item.name(Shelf::Commands), item.page.ok()?);
            Some(SlashCommand { name, description: description(&page), body: page.body })
        };
        self.shelf(Shelf::Commands).into_iter().filter_map(command).collect()
    }
}
