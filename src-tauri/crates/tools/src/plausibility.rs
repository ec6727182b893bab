//! Asks of every text that a model sends for a file: is this plausibly the file's next text?
//!
//! A model that goes wrong here has nearly always sent the right text in a wrapping: edit markup, the signs of a diff,
//! line numbers, a fence, a tag, or escapes. Such things are also what some files are made of, so none is refused for
//! being there. It is refused when it stands at the text's edge, or when taking it off uncovers the file's own lines,
//! and never when the file's type or its present text has the like.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::sync::LazyLock;

use codedrop_files::{Rewrite, path};
use codedrop_protocol::one_line;
use regex::Regex;

use crate::{Planned, Refusal};

/// Types of file that keep diffs, transcripts or expected output, and so may hold anything.
const RECORDS: &str = "patch diff rej orig debdiff snap golden expected out log eml mbox";
const MARKDOWN: &str = "md markdown mdx mdc rmd qmd";
/// Source that is made of tags.
const TAGGED: &str = "html htm xml svg xhtml xaml xsl vue svelte astro jsx tsx php erb jsp cshtml razor csproj plist";
/// Other source and settings, whose syntax no wrapping fits.
const SOURCE: &str = "py pyi js mjs cjs ts mts cts rs go c h cc cpp cxx hpp m mm cs java kt kts scala swift dart rb lua \
    pl r jl ex exs hs ml zig sh bash zsh ps1 bat cmd sql css scss less json jsonc ipynb yaml yml toml ini cfg conf \
    gradle tf proto graphql";
/// Tags with which agents enclose a file's text.
const CALL_TAGS: &str = "content contents file file_content file_text code_edit write_to_file write_file \
    replace_in_file parameter function invoke tool_call function_calls arg_value diff replace new_string new_str \
    artifact boltAction";

static EDIT_MARKER: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(concat!(
        r"^(<{3,} ?[A-Z]{4}|<{7}( |$)|>{3,} ?(REPLACE|UPDATED)|>{7} |-{3,} ?SEARCH>?$|\+{3,} ?REPLACE|:start_line:",
        r"|\*\*\* (Begin Patch|End Patch|(Add|Update|Delete) File:)|@@( |$)|diff --git |\+\+\+ [^ +]|--- (a/|/dev/null)",
        r"|<(old_str|old_string|old_text)>)",
    ))
    .ok()
});

/// A text that a model sent, in its setting.
struct Sent<'a, 'f> {
    /// The lines that are not blank.
    lines: Vec<&'a str>,
    /// What it replaces, if that is only a part of the file.
    search: Option<&'a str>,
    file: &'a File<'f>,
}

/// The file that texts were sent for.
pub(crate) struct File<'a> {
    rewrite: &'a Rewrite,
    extension: String,
    old: &'a str,
    /// Without their blanks.
    old_lines: OnceCell<HashSet<&'a str>>,
}

/// Finds one kind of wrapping, and gives the line that shows it.
type Test = for<'a> fn(&Sent<'a, '_>) -> Option<&'a str>;

const WRAPPINGS: [(Test, &str); 9] = [
    (edit_markup, "edit markup. To change a part of the file, use edit_file or apply_diff"),
    (diff_signs, "a line of a diff. Leave out the `+` and `-` signs, or use apply_diff"),
    (line_numbers, "numbered as in a listing. Leave out the line numbers"),
    (fence, "a fence around the text. Send only what stands inside it"),
    (here_document, "the end of a shell command around the text. Send only what stands inside it"),
    (enclosing_tag, "the end of a wrapping around the text. Send only what stands inside it"),
    (escaped_newlines, "several lines with `\\n` written out between them. Use real line breaks"),
    (margin, "indented, like all the others. Send the whole file at the margin, or use edit_file for a part"),
    (entities, "escaped for HTML. Write `<`, `>` and `&` as they are"),
];

impl<'a> File<'a> {
    pub fn new(rewrite: &'a Rewrite) -> Self {
        let old = rewrite.old.as_deref().unwrap_or_default();
        let extension = path::name(&rewrite.path).rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
        Self { rewrite, extension: extension.unwrap_or_default(), old, old_lines: OnceCell::new() }
    }

    /// Refuses `text` if it is plainly not meant to stand in the file. It replaces `search`, or with none it is whole.
    pub fn check(&self, text: &str, search: Option<&str>) -> Planned<()> {
        let path = one_line(&self.rewrite.path, 300);
        if text.contains('\0') && !self.old.contains('\0') {
            return Err(Refusal::error(format!(
                "The text holds a NUL character, which would make `{path}` a binary file. Write it as an escape, such as `\\0`."
            )));
        }
        if self.is(RECORDS) {
            return Ok(());
        }
        let sent = Sent { lines: text.lines().filter(|line| !line.trim().is_empty()).collect(), search, file: self };
        match WRAPPINGS.iter().find_map(|(test, fault)| Some((test(&sent)?, fault))) {
            Some((line, fault)) => Err(Refusal::error(format!(
                "This does not look like the text of `{path}`: the line `{}` is {fault}.",
                one_line(line, 80)
            ))),
            None => Ok(()),
        }
    }

    /// Refuses a change that breaks a notebook. Other JSON may be mended by the next call, so it only gets a note.
    pub fn check_json(&self) -> Planned<Option<String>> {
        let parsed = |text: &str| serde_json::from_str::<serde::de::IgnoredAny>(text);
        if !self.is("json ipynb") {
            return Ok(None);
        }
        let Err(error) = parsed(self.rewrite.new.trim_start_matches('\u{feff}')) else { return Ok(None) };
        let path = one_line(&self.rewrite.path, 300);
        match parsed(self.old) {
            Err(_) => Ok(None),
            Ok(_) if self.is("json") => Ok(Some(format!("{path} is no longer valid JSON: {error}."))),
            Ok(_) => Err(Refusal::error(format!(
                "`{path}` would no longer be valid JSON: {error}. A notebook keeps each line of a cell as a JSON string of its own."
            ))),
        }
    }

    fn is(&self, extensions: &str) -> bool {
        extensions.split(' ').any(|extension| extension == self.extension)
    }

    fn is_source(&self) -> bool {
        self.is(SOURCE) || self.is(TAGGED)
    }

    /// A new file of no known type loses nothing, and may be a prompt or a fixture.
    fn has_known_purpose(&self) -> bool {
        self.rewrite.old.is_some() || self.is_source() || self.is(MARKDOWN)
    }

    fn had(&self, line: &str) -> bool {
        let old_lines = || self.old.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        self.old_lines.get_or_init(old_lines).contains(line.trim())
    }

    fn had_any(&self, test: impl Fn(&str) -> bool) -> bool {
        self.old.lines().any(test)
    }

    /// Whether `line` is new to the file, while what it holds, `inner`, is one of the file's own lines.
    fn is_uncovered(&self, line: &str, inner: &str) -> bool {
        self.had(inner) && !self.had(line)
    }
}

fn is_edit_marker(line: &str) -> bool {
    line.starts_with(['<', '>', '-', '+', ':', '*', '@', 'd'])
        && EDIT_MARKER.as_ref().is_some_and(|marker| marker.is_match(line.trim_end()))
}

fn is_fence(line: &str) -> bool {
    line.trim_start().strip_prefix("```").is_some_and(|rest| !rest.trim_start_matches('`').contains(['`', ' ']))
}

/// The lines with their indexes, less those of fenced examples in prose.
fn outside_examples<'a>(lines: impl Iterator<Item = &'a str>, file: &File<'_>) -> Vec<(usize, &'a str)> {
    let has_examples = !file.is_source();
    let mut in_example = false;
    let mut outside = Vec::new();
    for (at, line) in lines.enumerate() {
        if has_examples && is_fence(line) {
            in_example = !in_example;
        } else if !in_example {
            outside.push((at, line));
        }
    }
    outside
}

/// The indexes of the lines that are edit markers.
fn edit_markers<'a>(lines: impl Iterator<Item = &'a str>, file: &File<'_>) -> Vec<usize> {
    outside_examples(lines, file).into_iter().filter(|(_, line)| is_edit_marker(line)).map(|(at, _)| at).collect()
}

fn edit_markup<'a>(sent: &Sent<'a, '_>) -> Option<&'a str> {
    let Sent { lines, search, file } = sent;
    let markers = edit_markers(lines.iter().copied(), file);
    let first = *markers.first()?;
    let names_the_file = lines[0].contains(path::name(&file.rewrite.path)) && lines[0].split_whitespace().count() <= 2;
    let at_edge = first == 0 || first == 1 && names_the_file || markers == [lines.len() - 1];
    let quotes_the_file = markers.iter().filter_map(|at| lines.get(at + 1)).any(|line| {
        line.contains(char::is_alphanumeric)
            && (file.had(line) || line.strip_prefix('-').is_some_and(|old| file.had(old)))
    });
    // An edit may lie inside an example, but a guide's examples are no licence to overwrite it with markup.
    let had_the_like = match search {
        Some(_) => file.had_any(is_edit_marker),
        None => !edit_markers(file.old.lines(), file).is_empty(),
    };
    ((at_edge && file.has_known_purpose() || quotes_the_file) && !had_the_like).then_some(lines[first])
}

fn diff_signs<'a>(sent: &Sent<'a, '_>) -> Option<&'a str> {
    let Sent { lines, file, .. } = sent;
    let lines: Vec<_> = outside_examples(lines.iter().copied(), file).into_iter().map(|(_, line)| line).collect();
    let added = *lines.iter().find(|line| line.starts_with('+') && !line.starts_with("++"))?;
    let removes_a_line = lines.iter().any(|line| {
        line.strip_prefix('-')
            .is_some_and(|inner| inner.contains(char::is_alphanumeric) && file.is_uncovered(line, inner))
    });
    let all_signed = lines.len() > 1 && lines.iter().all(|line| line.starts_with(['+', '-', ' ']));
    // In prose, signs make lists: `- item`, `+ item`.
    let is_list = !file.is_source() && added.starts_with("+ ");
    let continues_a_line = sent.search.is_some_and(|search| search.lines().next().is_some_and(|line| !file.had(line)));
    let is_diff = removes_a_line && !is_list || all_signed && file.is_source() && !continues_a_line;
    (is_diff && !file.had_any(|line| line.starts_with('+'))).then_some(added)
}

/// The number, the mark after it, and the rest of a line such as `12 | text`.
fn numbered(line: &str) -> Option<(u64, char, &str)> {
    let digits = line.trim_start_matches(' ').trim_start_matches('L');
    let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = digits[..digits.len() - rest.len()].parse().ok()?;
    let mark = rest.trim_start_matches(' ').chars().next().filter(|mark| "|│→:\t".contains(*mark));
    match mark {
        Some(mark) => Some((number, mark, &rest.trim_start_matches(' ')[mark.len_utf8()..])),
        None => (rest.is_empty() || rest.starts_with(' ')).then_some((number, ' ', rest)),
    }
}

fn line_numbers<'a>(sent: &Sent<'a, '_>) -> Option<&'a str> {
    let Sent { lines, search, file } = sent;
    let parts: Vec<_> = lines.iter().map(|line| numbered(line)).collect::<Option<_>>()?;
    let (_, mark, first_text) = *parts.first()?;
    let steps = parts.windows(2).filter(|pair| pair[0].0.checked_add(1) == Some(pair[1].0)).count();
    if 2 * steps < parts.len() - 1 || parts.iter().all(|(_, _, text)| text.trim().is_empty()) {
        return None;
    }
    let is_gutter = "|│→".contains(mark);
    let uncovered = || lines.iter().zip(&parts).filter(|(line, (_, _, text))| file.is_uncovered(line, text)).count();
    let numbers_a_blank = parts.iter().any(|(_, _, text)| text.trim().is_empty());
    let is_listing = match search {
        // `1 | 2 => …` is a pattern, and `1: "one",` an entry.
        Some(search) if file.is_source() => {
            let is_pattern = first_text.trim_start().starts_with(|c: char| c.is_ascii_digit());
            numbered(search).is_none() && (is_gutter && !is_pattern || uncovered() > 0)
        }
        None if file.is_source() => is_gutter || lines.len() > 1 && !file.is("yaml yml") || uncovered() > 0,
        _ => (is_gutter || mark == '\t') && uncovered() > 0 || is_gutter && numbers_a_blank,
    };
    let has_the_like = |line: &str| numbered(line).is_some_and(|(_, other, _)| other == mark && mark != ' ');
    (is_listing && !file.had_any(has_the_like)).then_some(lines[0])
}

fn fence<'a>(sent: &Sent<'a, '_>) -> Option<&'a str> {
    let Sent { lines, search, file } = sent;
    let (&first, &last) = lines.first().zip(lines.last())?;
    let at_edge = [first, last].into_iter().find(|line| is_fence(line))?;
    let wraps = lines.len() > 1 && is_fence(first) && is_fence(last);
    if file.is_source() && search.is_none() {
        // An example at the end of a here-document or a YAML string is indented, or is not the last line.
        return Some(at_edge).filter(|line| line.starts_with('`') && !file.had_any(|old| old == *line));
    }
    let is_wrapping = if file.is(MARKDOWN) {
        wraps && search.is_none() && matches!(first.trim().trim_start_matches('`'), "markdown" | "md")
    } else {
        wraps || file.is_source() && lines.iter().filter(|line| is_fence(line)).count() == 1
    };
    let had_the_like = || if file.is(MARKDOWN) { file.old.starts_with(first) } else { file.had_any(is_fence) };
    (is_wrapping && !had_the_like()).then_some(at_edge)
}

fn here_document<'a>(sent: &Sent<'a, '_>) -> Option<&'a str> {
    let Sent { lines, search, file } = sent;
    let last = lines.last().filter(|line| line.trim_end() == "EOF" && search.is_none() && file.is_source())?;
    let is_opened = lines.iter().any(|line| line.contains("<<") && line.contains("EOF"));
    let is_a_command = lines[0].starts_with("cat ") && !file.is("sh bash zsh");
    (!is_opened || is_a_command).then_some(last)
}

fn enclosing_tag<'a>(sent: &Sent<'a, '_>) -> Option<&'a str> {
    let Sent { lines, search, file } = sent;
    let last = lines.last()?.trim();
    let (before, inside) = last.strip_suffix('>')?.rsplit_once('<')?;
    let is_wrapping = if inside.trim_start_matches('/').starts_with(['|', '｜']) {
        file.is_source() && before.is_empty()
    } else {
        let name = inside.strip_prefix('/')?;
        let opening = format!("<{name}");
        let opens =
            |text: &str| text.strip_prefix(&opening).is_some_and(|rest| rest.starts_with(['>', ' ', '=', '\n']));
        let is_call_tag = CALL_TAGS.split(' ').any(|tag| tag == name);
        let is_out_of_place = is_call_tag || file.is(SOURCE) && search.is_none() && before.is_empty();
        let new = &file.rewrite.new;
        let is_unopened = || !new.match_indices(&opening).any(|(at, _)| opens(&new[at..]));
        let wraps = opens(lines[0].trim_start()) && file.has_known_purpose() && !file.is("xml xsl xaml");
        is_out_of_place && (wraps || is_unopened())
    };
    (is_wrapping && !file.had(last)).then_some(last)
}

fn escaped_newlines<'a>(sent: &Sent<'a, '_>) -> Option<&'a str> {
    let Sent { lines, search, file } = sent;
    let [line] = lines[..] else { return None };
    // A fragment may lie inside a string, where the escape is what is meant.
    let is_fragment = |search: &str| !search.trim().contains('\n') && !file.had(search);
    if !line.contains("\\n") || search.is_some_and(is_fragment) {
        return None;
    }
    let pieces = split_at_escapes(line, file.is_source());
    let breaks = pieces.len() - 1;
    let uncovered =
        pieces.iter().any(|piece| piece.trim().len() > 3 && file.is_uncovered(line, &piece.replace("\\\"", "\"")));
    let ends_with_one = pieces.last().is_some_and(|piece| piece.is_empty());
    let indents = pieces[1..].iter().any(|piece| piece.starts_with("  ") || piece.starts_with("\\t"));
    let is_escaped = if file.is_source() || file.is(MARKDOWN) && search.is_none() {
        uncovered || ends_with_one || breaks > 1 && indents
    } else {
        uncovered && !file.is("tex") || ends_with_one && breaks > 1 && file.old.lines().nth(1).is_some()
    };
    let had_the_like = search.is_some_and(|search| split_at_escapes(search, file.is_source()).len() > 1);
    (breaks > 0 && is_escaped && !had_the_like).then_some(line)
}

/// The parts of `line` between each `\n` that is written out, other than in a string if it `has_strings`.
fn split_at_escapes(line: &str, has_strings: bool) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut quote = None;
    let mut chars = line.char_indices();
    while let Some((at, c)) = chars.next() {
        if c == '\\' {
            if chars.next().is_some_and(|(_, escaped)| escaped == 'n') && quote.is_none() {
                pieces.push(&line[start..at]);
                start = at + 2;
            }
        } else if quote == Some(c) {
            quote = None;
        } else if has_strings && quote.is_none() && matches!(c, '"' | '\'' | '`') {
            quote = Some(c);
        }
    }
    pieces.push(&line[start..]);
    pieces
}

/// A whole file of source that is all indented is a part of one, or has kept the margin of a list.
fn margin<'a>(sent: &Sent<'a, '_>) -> Option<&'a str> {
    let Sent { lines, search, file } = sent;
    let is_all_indented = |text: &str| text.lines().all(|line| line.is_empty() || line.starts_with([' ', '\t']));
    let had_none =
        || if file.old.is_empty() { file.is("py pyi") } else { file.is_source() && !is_all_indented(file.old) };
    lines.first().copied().filter(|_| search.is_none() && is_all_indented(&file.rewrite.new) && had_none())
}

fn entities<'a>(sent: &Sent<'a, '_>) -> Option<&'a str> {
    let Sent { lines, file, .. } = sent;
    // Escaping a text on purpose leaves the brackets of the code around it.
    if !file.is(SOURCE) || lines.iter().any(|line| line.contains(['<', '>'])) {
        return None;
    }
    let unescaped = |line: &str| line.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
    let outside_strings = |line: &str| line.split(['"', '\'', '`']).step_by(2).any(|code| unescaped(code) != code);
    let escaped = lines.iter().filter(|line| line.contains('&') && outside_strings(line));
    escaped.copied().find(|line| file.is_uncovered(line, &unescaped(line)))
}
