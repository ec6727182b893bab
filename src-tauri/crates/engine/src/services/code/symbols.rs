//! Answers from the index.

use std::collections::{BTreeMap, HashMap};

use codedrop_code::{Definition, Source};
use codedrop_protocol::{CUT_MARK, Output, Rest, one_line};
use codedrop_tools::{Planned, Refusal};

use super::CodeQuery;

const MAX_LISTED: usize = 50;
const MAX_QUOTED: usize = 3;
const MAX_SOURCE_LINES: usize = 300;
const MAX_SOURCE_BYTES: usize = 16 * 1024;
const COVERAGE: &str = "The index has Python, JavaScript, TypeScript, Rust, Go, Java, C and C++, without ignored, secret \
                        and denied files. For anything else, use search_files.";

impl CodeQuery<'_> {
    pub fn index_summary(&self) -> Planned<Output> {
        self.with_index(|index| {
            let (mut languages, mut skipped) = (BTreeMap::<&str, (usize, usize)>::new(), 0);
            let workspace = self.workspace;
            let judge = self.workspace.policy.judge(&[]);
            let counted = |path: &str| judge.read(&workspace.place_at(path)).verdict == crate::view::Verdict::Allow;
            for (path, file) in index.files().filter(|(path, _)| counted(path)) {
                let language = codedrop_code::Language::of(path).map_or("", |it| it.id.trim_end_matches("react"));
                let (files, symbols) = languages.entry(language).or_default();
                (*files, *symbols, skipped) =
                    (*files + 1, *symbols + file.symbols.len(), skipped + usize::from(file.skipped));
            }
            let (files, symbols) = languages.values().fold((0, 0), |sum, each| (sum.0 + each.0, sum.1 + each.1));
            let lines =
                languages.iter().map(|(name, (files, symbols))| format!("{name}: {files} files, {symbols} symbols"));
            let note = (skipped > 0).then(|| format!("Not parsed, as minified, unreadable or over 2 MB: {skipped}."));
            let said =
                Output::from(format!("Indexed {files} files with {symbols} symbols. It follows the disk by itself."));
            Ok(lines.chain(note).chain((files == 0).then(|| COVERAGE.into())).fold(said, Output::say))
        })
    }

    pub fn search(&self, query: &str) -> Planned<Output> {
        self.with_index(|index| {
            Ok(match self.shown(index.search(query)) {
                found if found.is_empty() => format!("No symbol matches `{query}`. {COVERAGE}").into(),
                found => listing(&found),
            })
        })
    }

    /// `within` is a resolved file or folder.
    pub fn context(&self, name: &str, within: &str) -> Planned<Output> {
        self.with_index(|index| {
            let mut found = index.definitions(name);
            found.retain(|found| codedrop_files::path::beneath(found.path, within).is_some());
            let found = self.shown(found);
            if found.is_empty() {
                let missing = Output::from(format!(
                    "No symbol is named `{name}`{}.",
                    if within.is_empty() { "" } else { " there" }
                ));
                let close = self.shown(index.search(name));
                return Err(Refusal::error(match &close[..close.len().min(10)] {
                    [] => missing.say(COVERAGE),
                    close => missing.say("The closest are:").then(listing(close)),
                }));
            }
            let (quoted, others) = found.split_at(found.len().min(MAX_QUOTED));
            let mut output = Output::default();
            for Definition { path, symbol } in quoted {
                let source = Source::read(&self.workspace.root, path)?;
                let first = symbol.leading_line(&source);
                let last = symbol.last_line;
                let title = format!("{} {} in {path}, lines {first}-{last}:", symbol.kind.name(), symbol.qualified());
                let whole = source.lines(first..=last);
                let text = source.lines(first..=last.min(first + MAX_SOURCE_LINES - 1));
                let text = &text[..text.floor_char_boundary(MAX_SOURCE_BYTES)];
                let next = first + text.matches('\n').count();
                let more =
                    (text.len() < whole.len()).then(|| format!("read on with read_file and `start_line: {next}`"));
                output = output.say(one_line(&title, 600)).quote(text, Rest::Lines { first: first as u64, more });
            }
            Ok(if others.is_empty() {
                output
            } else {
                output.say("Give `path` to see one of these:").then(listing(others))
            })
        })
    }

    /// Those that may be shown, up to one more than are listed.
    pub(super) fn shown<'a>(&self, found: Vec<Definition<'a>>) -> Vec<Definition<'a>> {
        let mut verdicts = HashMap::new();
        let visible =
            |found: &Definition<'a>| *verdicts.entry(found.path).or_insert_with(|| (self.visible)(found.path));
        found.into_iter().filter(visible).take(MAX_LISTED + 1).collect()
    }
}

pub(super) fn listing(found: &[Definition<'_>]) -> Output {
    let advice = "there are more; give more of the name, or qualify it as in `Cart.add`";
    let lines = found.iter().take(MAX_LISTED).map(|Definition { path, symbol }| {
        let line = symbol.at.line;
        let column = symbol.at.column;
        format!("{path}:{line}:{column}: {} {}: {}\n", symbol.kind.name(), symbol.qualified(), symbol.signature)
    });
    let output = Output::default().quote(lines.collect::<String>(), Rest::Start { advice: advice.into() });
    if found.len() > MAX_LISTED { output.say(format!("{CUT_MARK} {advice}]")) } else { output }
}
