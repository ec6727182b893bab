//! `@file`, `/skill NAME` and `/NAME` in a request, expanded so that no message is spent on fetching them.

use codedrop_files::Excerpt;
use codedrop_protocol::prompt::Request;
use codedrop_protocol::{Output, one_line};
use codedrop_tools::{Refusal, View};

use crate::guarded::GuardedView;
use crate::skills::{PromptFileKind, faulty};
use crate::workspace::Workspace;
use crate::{Error, Result, Skill};

const MAX_FILES: usize = 20;
/// A pasted log may hold any number of `@` signs, and each is a look at the disk.
const MAX_SIGNS: usize = 300;
const MAX_PATH_BYTES: usize = 300;

/// A request with what it names.
pub struct Expanded {
    pub request: Request,
    /// The files whose text goes with it.
    pub read: Vec<(String, Excerpt)>,
}

/// A path after an `@`, with the lines of `@path:10-20`.
#[derive(PartialEq, Eq)]
struct Mention<'a> {
    path: &'a str,
    lines: Option<(u64, u64)>,
}

impl Workspace {
    pub fn expand(&self, typed: &str) -> Result<Expanded> {
        let (text, mut skills) = self.replace_command(typed)?;
        let words: Vec<&str> = text.split_whitespace().collect();
        if words.iter().any(|word| word.starts_with('/')) {
            let named = |name: &str| {
                let is = |word: &str| word.trim_end_matches([',', '.', '，', '。']).eq_ignore_ascii_case(name);
                words.iter().any(|word| word.strip_prefix('/').is_some_and(is))
                    || words.windows(2).any(|pair| pair[0] == "/skill" && is(pair[1]))
            };
            let more: Vec<_> =
                self.skills().into_iter().filter(|skill| named(&skill.name) && !skills.contains(skill)).collect();
            skills.extend(more);
        }
        let mut attached = skills.iter().fold(Output::default(), |all, skill| all.then(skill.instructions()));
        let view = GuardedView::new(self, &[]);
        let mentions = self.mentions(&text);
        for mention in mentions.iter().take(MAX_FILES) {
            attached = attached.then(self.attach(&view, mention).unwrap_or_else(|refusal| refusal.output));
        }
        if mentions.len() > MAX_FILES {
            attached =
                attached.say(format!("Only the first {MAX_FILES} files are attached. Read the others yourself."));
        }
        Ok(Expanded { read: view.read.take(), request: Request { text, attached } })
    }

    /// The request without a leading command, and the skill that it starts with. An unknown `/word` may be a path.
    fn replace_command(&self, typed: &str) -> Result<(String, Vec<Skill>)> {
        let Some((name, rest)) = typed.trim_start().strip_prefix('/').map(first_word) else {
            return Ok((typed.into(), Vec::new()));
        };
        let commands = self.prompt_files(PromptFileKind::Command);
        if let Some(command) = commands.into_iter().find(|command| command.stem.eq_ignore_ascii_case(name)) {
            let body = command.page.map_err(faulty)?.body;
            let text = match rest {
                _ if body.contains("$ARGUMENTS") => body.replace("$ARGUMENTS", rest),
                "" => body,
                rest => format!("{body}\n\n{rest}"),
            };
            return Ok((text, Vec::new()));
        }
        let (skill, rest) = match (name, self.skill(name)) {
            ("skill", _) => (self.skill(first_word(rest).0)?, first_word(rest).1),
            (_, Err(Error::NotFound(_))) => return Ok((typed.into(), Vec::new())),
            (_, skill) => (skill?, rest),
        };
        let text = if rest.is_empty() { format!("Use the skill {}.", skill.name) } else { rest.into() };
        Ok((text, vec![skill]))
    }

    /// The mentions of things that exist. Any other `@` is an address, a decorator or a package.
    fn mentions<'a>(&self, text: &'a str) -> Vec<Mention<'a>> {
        let mut found = Vec::new();
        for after in after_signs(text) {
            found.extend(self.mention(after).filter(|mention| !found.contains(mention)));
        }
        found
    }

    /// What follows each `@` that attaches nothing: it names no file, or one that may not go. Quoted code is passed over.
    pub fn unknown_mentions(&self, text: &str) -> Vec<String> {
        let view = GuardedView::new(self, &[]);
        let is_in_code = |after: &str| {
            let before = &text[..text.len() - after.len()];
            before.matches("```").count() % 2 == 1
                || before.rsplit('\n').next().is_some_and(|line| line.matches('`').count() % 2 == 1)
        };
        let mut unknown = Vec::new();
        for after in after_signs(text).filter(|after| !is_in_code(after)) {
            if self.mention(after).is_some_and(|mention| view.withheld(mention.path).is_none()) {
                continue;
            }
            let after = &after[..after.floor_char_boundary(MAX_PATH_BYTES)];
            let word = match after.strip_prefix('"').and_then(|rest| rest.split_once('"')) {
                Some((quoted, _)) => quoted,
                None => {
                    after.split(|c: char| c.is_whitespace() || "，。；：！？".contains(c)).next().unwrap_or_default()
                }
            };
            let word = word.trim_end_matches([',', '.', ';', ':', '!', '?', ')']).to_owned();
            if word.contains(char::is_alphanumeric) && !unknown.contains(&word) && unknown.len() < MAX_FILES {
                unknown.push(word);
            }
        }
        unknown
    }

    /// Chinese has no blanks between words, so the path is the longest start of `after` that exists.
    fn mention<'a>(&self, after: &'a str) -> Option<Mention<'a>> {
        let exists = |path: &&str| {
            let real = self.root.resolve(path).ok().filter(|real| !real.path.is_empty());
            real.is_some_and(|real| matches!(self.root.stat(&real.path), Ok(Some(_))))
        };
        let after = &after[..after.floor_char_boundary(MAX_PATH_BYTES)];
        let pairs = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”')];
        let quoted = pairs.iter().find_map(|(open, close)| after.strip_prefix(*open)?.split_once(*close));
        let (path, rest) = match quoted {
            Some((path, rest)) => (Some(path).filter(exists)?, rest),
            None => {
                let word = after.split(char::is_whitespace).next()?;
                let in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '/' | '\\');
                let ends = |at: &usize| {
                    let rest = &word[*at..];
                    !rest.strip_prefix('.').unwrap_or(rest).starts_with(in_name) && !word[..*at].ends_with(['/', '\\'])
                };
                let cuts = word.char_indices().map(|(at, _)| at).filter(ends).chain([word.len()]);
                let path = cuts.rev().map(|end| &word[..end]).find(exists)?;
                (path, &word[path.len()..])
            }
        };
        Some(Mention { path, lines: line_range(rest) })
    }

    fn attach(
        &self,
        view: &GuardedView<'_>,
        Mention { path, lines }: &Mention<'_>,
    ) -> std::result::Result<Output, Refusal> {
        if let Some(refusal) = view.withheld(path) {
            return Err(refusal);
        } else if self.root.absolute(&self.root.resolve(path)?.path).is_dir() {
            let heading = Output::from(format!("In the folder {}:", one_line(path, 300)));
            return Ok(heading.then(codedrop_tools::show_folder(view, path, 2, None)?));
        }
        let (first, last) = lines.map_or((1, None), |(first, last)| (first, Some(last)));
        codedrop_tools::show_excerpt(path, view.read(path, first, last)?)
    }
}

/// The text after each `@` that is no part of an address or a path.
fn after_signs(text: &str) -> impl Iterator<Item = &str> {
    let signs = text.match_indices(['@', '＠']).filter(|(at, _)| {
        !text[..*at].ends_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '/' | '\\' | '@'))
    });
    signs.take(MAX_SIGNS).map(|(at, sign)| &text[at + sign.len()..])
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// `:10-20` or `#L10-L20`. A single line, as in an error message, needs the file around it.
fn line_range(rest: &str) -> Option<(u64, u64)> {
    let (first, last) = rest.strip_prefix([':', '#'])?.split_once('-')?;
    let last = last.trim_start_matches('L').split(|c: char| !c.is_ascii_digit()).next()?;
    Some((first.trim_start_matches('L').parse().ok()?, last.parse().ok()?))
        .filter(|(first, last)| (1..=*last).contains(first))
}
