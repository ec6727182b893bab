//! Questions about a name at a place: for a language server, or else for the index.

use codedrop_code::lsp::{self, Answer, Ask, Target, Wanted};
use codedrop_code::{Language, Position, Source};
use codedrop_protocol::{CUT_MARK, Output, Rest, one_line};
use codedrop_tools::code::{About, Spot};
use codedrop_tools::{Planned, Refusal};

use super::CodeQuery;
use super::symbols::listing;

const MAX_PLACES: usize = 200;
const MAX_MENTIONING: usize = 200;
const MAX_HOVER_BYTES: usize = 16 * 1024;

struct Pointed {
    about: About,
    source: Source,
    name: String,
    at: Position,
}

impl CodeQuery<'_> {
    /// `path` is the spot's file, resolved and allowed.
    pub fn about(&self, about: About, path: &str, spot: &Spot) -> Planned<Output> {
        let workspace = self.workspace;
        let source = Source::read(&workspace.root, path)?;
        let (name, at) = find(&source, spot)?;
        let pointed = Pointed { about, source, name, at };
        let server =
            lsp::choose(&workspace.root, path, &workspace.config.run.language_servers, workspace.policy.trusted);
        let server = match server {
            Ok(server) => server,
            Err(absent) => return self.by_name(&pointed, format!("{absent}.{}", self.distrust()).into()),
        };
        let (wanted, related) = match about {
            About::Definition => (Wanted::Definition, Vec::new()),
            About::References => (Wanted::References, self.mentioning(&pointed)?),
            About::Type | About::Documentation => (Wanted::Hover, Vec::new()),
        };
        let ask = Ask { wanted, source: &pointed.source, at, related: &related, visible: self.visible };
        let failure = match self.indexes.servers.ask(&workspace.root, &server, &ask, self.stopped) {
            Ok(Answer { targets, hover, .. }) if targets.is_empty() && hover.is_empty() => {
                return self
                    .by_name(&pointed, format!("`{}` has no answer for `{}`.", server.name, pointed.name).into());
            }
            Ok(answer) => return Ok(self.worded(&pointed, &server.name, &answer)),
            Err(failure) => failure,
        };
        let said = Output::from(format!("The language server `{}` {failure}.", server.name));
        let said = match &failure {
            lsp::Error::Resting => return self.by_name(&pointed, said),
            lsp::Error::Stopped => return Err(Refusal::error(said)),
            lsp::Error::Crashed(words) | lsp::Error::Rubbish(words) | lsp::Error::Refused(words)
                if !words.is_empty() =>
            {
                said.quote(words, Rest::Ends { advice: "it said more".into() })
            }
            _ => said,
        };
        let said = said.say("The user can check it, or name another under `run.languageServers`.");
        Err(self.by_name(&pointed, said).map_or_else(|refusal| refusal, Refusal::error))
    }

    fn distrust(&self) -> &'static str {
        let mut requests = self.workspace.config.trust.requests.iter();
        if !self.workspace.policy.trusted && requests.any(|request| request.key.starts_with("run.languageServers")) {
            return " The servers in the project's settings are ignored until it is trusted (`codedrop projects trust`).";
        }
        ""
    }

    fn worded(&self, Pointed { about, name, .. }: &Pointed, server: &str, answer: &Answer) -> Output {
        let count = |wanted: &[Target]| answer.targets.iter().filter(|target| wanted.contains(target)).count();
        let hidden = count(&[Target::Hidden]);
        let outside = count(&[Target::Library, Target::Outside]);
        let places = answer.targets.iter().filter_map(|target| match target {
            Target::Project { path, at, line } => Some(place(path, *at, line)),
            _ => None,
        });
        let said = Output::from(format!("`{name}`, from {server}:"));
        let said = match about {
            About::Type | About::Documentation if !answer.hover.is_empty() => {
                let text = if *about == About::Type { leading_code(&answer.hover) } else { &answer.hover };
                let kept = &text[..text.floor_char_boundary(MAX_HOVER_BYTES)];
                let advice = "the rest is in its source";
                let said = said.quote(kept, Rest::Start { advice: advice.into() });
                return if kept.len() < text.len() { said.say(format!("{CUT_MARK} {advice}]")) } else { said };
            }
            About::Type | About::Documentation => {
                said.say("There is no description to show.").then(listed(places.collect()))
            }
            _ => said.then(listed(places.collect())),
        };
        let notes = [
            (hidden > 0).then(|| format!("Places left out as secret, denied or too large: {hidden}.")),
            (outside > 0).then(|| format!("Places left out as outside the project: {outside}.")),
            answer.early.then(|| "The server has not read the whole project, so this may not be all.".into()),
        ];
        notes.into_iter().flatten().fold(said, Output::say)
    }

    /// The index's answer, after `why` there is no better one.
    fn by_name(&self, pointed: &Pointed, why: Output) -> Planned<Output> {
        let Pointed { about, source, name, at } = pointed;
        let Some(language) = Language::of(&source.path) else {
            return Err(Refusal::error(why.say("The index does not know this language either. Use search_files.")));
        };
        let said = why.say("So this is from the index, which goes by the name alone.");
        if *about == About::References {
            let sources = self.mentioning(pointed)?;
            let uses = sources.iter().flat_map(|file| file.uses(name).into_iter().map(move |at| (file, at)));
            let places: Vec<_> =
                uses.take(MAX_PLACES + 1).map(|(file, at)| place(&file.path, at, file.line(at.line))).collect();
            let more = (sources.len() == MAX_MENTIONING)
                .then(|| format!("Only the first {MAX_MENTIONING} files were searched."));
            let none = places.is_empty().then(|| format!("`{name}` is not used in code."));
            return Ok(none.into_iter().chain(more).fold(said.then(listed(places)), Output::say));
        }
        self.with_index(|index| {
            let mut found = index.definitions(name);
            found.retain(|found| Language::of(found.path).is_some_and(|other| other.family == language.family));
            found.sort_by_key(|found| (found.path != source.path, found.path != source.path || found.symbol.at != *at));
            let found = self.shown(found);
            if found.is_empty() {
                return Ok(said.say(format!("It has no definition of `{name}`, which may be local or from a library.")));
            } else if *about != About::Documentation {
                return Ok(said.then(listing(&found)));
            }
            found.iter().take(3).try_fold(said, |said, found| {
                let text = found.symbol.documentation(&Source::read(&self.workspace.root, found.path)?);
                let said = said.then(listing(&[*found]));
                let kept = &text[..text.floor_char_boundary(MAX_HOVER_BYTES)];
                Ok(match kept.trim() {
                    "" => said.say("It has no documentation."),
                    _ => said.quote(kept, Rest::Start { advice: "read the file for the rest".into() }),
                })
            })
        })
    }

    /// The visible files of the language that hold the name, the file itself first.
    fn mentioning(&self, Pointed { source, name, .. }: &Pointed) -> Planned<Vec<Source>> {
        let family = |path: &str| Language::of(path).map(|language| language.family);
        let mut paths = self.with_index(|index| {
            let akin = index.files().filter(|(path, file)| !file.skipped && family(path) == family(&source.path));
            Ok(akin.map(|(path, _)| path.to_owned()).filter(|path| *path != source.path).collect::<Vec<_>>())
        })?;
        paths.sort();
        let read = paths
            .iter()
            .take_while(|_| !(self.stopped)())
            .filter_map(|path| Source::read(&self.workspace.root, path).ok());
        let others = read.filter(|other| other.mentions(name).next().is_some() && (self.visible)(&other.path));
        Ok(std::iter::once(source.clone()).chain(others).take(MAX_MENTIONING).collect())
    }
}

/// The name that `spot` means, and where it starts.
fn find(source: &Source, Spot { line, column, symbol, .. }: &Spot) -> Planned<(String, Position)> {
    let path = one_line(&source.path, 300);
    let count = source.line_count();
    if line.is_some_and(|line| line > count) {
        return Err(Refusal::error(format!("`{path}` has only {count} lines. Lines count from 1.")));
    }
    let quoting =
        |said: String| {
            let text = line.map(|line| one_line(source.line(line), 300));
            Refusal::error(text.into_iter().fold(Output::from(said), |said, text| {
                said.quote(text, Rest::Start { advice: "read the file".into() })
            }))
        };
    let Some(symbol) = symbol else {
        let at = Position { line: line.unwrap_or(1), column: column.unwrap_or(1) };
        let missed = || {
            quoting(format!(
                "No name is at column {} of line {}. Give `symbol` instead. The line is:",
                at.column, at.line
            ))
        };
        return source.word_at(at).ok_or_else(missed);
    };
    let name = symbol.trim_end_matches("()").rsplit(['.', ':']).next().unwrap_or_default();
    let uses = source.uses(name);
    let on_line = |at: &Position| line.is_none_or(|line| line == at.line);
    let distance = |at: &Position| {
        let (before, _) = source
            .line(at.line)
            .split_at(source.line(at.line).char_indices().nth(at.column - 1).map_or(0, |(byte, _)| byte));
        let qualifier = symbol.trim_end_matches("()").strip_suffix(name).unwrap_or_default();
        (!before.ends_with(qualifier), column.map_or(0, |column| column.abs_diff(at.column)))
    };
    let found = uses.iter().copied().filter(on_line).take(MAX_PLACES).min_by_key(distance);
    found.or_else(|| source.mentions(name).find(on_line)).map(|at| (name.to_owned(), at)).ok_or_else(|| {
        let nearest = uses.iter().map(|at| at.line).min_by_key(|at| at.abs_diff(line.unwrap_or(1)));
        quoting(match (line, nearest) {
            (Some(line), Some(nearest)) => {
                format!("`{name}` is not on line {line}; the nearest is on line {nearest}. Line {line} is:")
            }
            _ => format!("`{name}` is not in the code of `{path}`. Find it with search_symbols."),
        })
    })
}

fn place(path: &str, at: Position, line: &str) -> String {
    format!("{path}:{}:{}: {}\n", at.line, at.column, one_line(line, 200))
}

fn listed(places: Vec<String>) -> Output {
    let advice = "there are more places; use search_files with a `path`";
    let output =
        Output::default().quote(places[..places.len().min(MAX_PLACES)].concat(), Rest::Start { advice: advice.into() });
    match places.len() {
        0 => Output::default(),
        1..=MAX_PLACES => output,
        _ => output.say(format!("{CUT_MARK} {advice}]")),
    }
}

/// Servers put the type in code blocks before the prose.
fn leading_code(hover: &str) -> &str {
    let mut rest = hover;
    while let Some((_, after)) = rest.trim_start().strip_prefix("```").and_then(|block| block.split_once("\n```")) {
        rest = after;
    }
    if rest.len() == hover.len() { hover } else { &hover[..hover.len() - rest.len()] }
}
