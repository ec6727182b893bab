//! What a result brings along to answer the model's next question, which would otherwise cost a message.
//!
//! All of it comes through [`View::text`] or [`View::files`], so it holds nothing secret or denied, and asks nobody.

use std::ops::RangeInclusive;
use std::path::Path;

use codedrop_code::{Kind, Mention, PathsByName, Source, Symbol, mentions};
use codedrop_files::{Error, path};
use codedrop_protocol::{Output, Rest, one_line};

use crate::{Refusal, View};

/// With more hits than this, the model is surveying and has not yet chosen.
const MAX_EXPLAINED_HITS: usize = 40;
const MAX_FRAMES: usize = 6;
const MAX_ADDED_BYTES: usize = 8 * 1024;
/// Parsing takes about a tenth of a second for each megabyte.
const MAX_PARSED_BYTES: usize = 400 * 1024;
/// Of a longer definition, only the lines around the place are shown.
const MAX_DEFINITION_LINES: usize = 60;
const LINES_AROUND: usize = 8;
/// A shorter read is seldom cut, and is not worth a parse.
const MIN_OUTLINED_BYTES: usize = 12 * 1024;
const MAX_NEAR_PATHS: usize = 5;
const MIN_NAME_LIKENESS: f64 = 0.7;

/// Gives the definitions that enclose a search's hits, each of which is `path:line: text`.
pub(crate) fn around_hits(view: &dyn View, hits: &[String]) -> Output {
    if hits.len() > MAX_EXPLAINED_HITS {
        return Output::default();
    }
    let place = |hit: &String| {
        hit.match_indices(':').find_map(|(at, _)| {
            let line = hit[at + 1..].split_once(": ")?.0.parse().ok()?;
            Some((hit[..at].to_owned(), line))
        })
    };
    quote_places(view, hits.iter().filter_map(place), false)
}

/// Gives the project's lines that a failed command's output names. The command ran in the resolved `folder`.
pub fn around_frames(view: &dyn View, folder: &str, output: &str) -> Output {
    if output.is_empty() {
        return Output::default();
    }
    let frames: Vec<_> = mentions(output).into_iter().filter(|it| it.line.is_some() && !it.is_in_library()).collect();
    let at_path = |frame: &Mention| {
        let from_folder = (!is_absolute(&frame.path)).then(|| path::join(folder, &frame.path));
        let resolved = from_folder.iter().chain([&frame.path]).filter_map(|typed| view.resolve(typed).ok());
        resolved.into_iter().find(|path| view.exists(path))
    };
    let found: Vec<_> = frames.iter().map(at_path).collect();
    // Java and Go print a file's name alone.
    let is_lost = |frame: &Mention, found: &Option<String>| found.is_none() && !is_absolute(&frame.path);
    let needs_names = frames.iter().zip(&found).any(|(frame, found)| is_lost(frame, found));
    let files = if needs_names { view.files(folder).shown } else { Vec::new() };
    let by_name = PathsByName::new(files.iter().map(String::as_str));
    let place = |(frame, found): (&Mention, Option<String>)| {
        let path = match by_name.meant_by(frame)[..] {
            [only] if is_lost(frame, &found) => only.to_owned(),
            _ => found?,
        };
        Some((path, frame.line?))
    };
    let mut places: Vec<_> = frames.iter().zip(found).filter_map(place).collect();
    // Some languages print the innermost frame first, and some last.
    if places.len() > MAX_FRAMES {
        places.drain(MAX_FRAMES / 2..places.len() - MAX_FRAMES / 2);
    }
    quote_places(view, places.into_iter(), true)
}

fn is_absolute(path: &str) -> bool {
    Path::new(path).has_root()
}

/// Quotes the definition around each place. One that is in none gets the lines around it, if `any_line` holds.
fn quote_places(view: &dyn View, places: impl Iterator<Item = (String, usize)>, any_line: bool) -> Output {
    let mut files: Vec<(Source, Vec<Symbol>)> = Vec::new();
    let mut quoted: Vec<(String, RangeInclusive<usize>)> = Vec::new();
    let mut output = Output::default();
    let mut parsed_bytes = 0;
    let mut room = MAX_ADDED_BYTES;
    for (path, line) in places {
        if !files.iter().any(|(source, _)| source.path == path) && parsed_bytes < MAX_PARSED_BYTES {
            let text = view.text(&path).unwrap_or_default();
            let source = Source::new(&path, text.as_bytes());
            let symbols = if text.len() <= MAX_PARSED_BYTES { source.symbols() } else { Vec::new() };
            parsed_bytes += text.len();
            files.push((source, symbols));
        }
        let Some((source, symbols)) = files.iter().find(|(source, _)| source.path == path) else { continue };
        let around = enclosing(source, symbols, line);
        let is_shown = quoted.iter().any(|(known, lines)| *known == path && lines.contains(&line));
        if is_shown || !(1..=source.line_count()).contains(&line) || around.is_none() && !any_line {
            continue;
        }
        let lines = match around.map(|symbol| symbol.leading_line(source)..=symbol.last_line) {
            Some(whole) if whole.clone().count() <= MAX_DEFINITION_LINES => whole,
            _ => line.saturating_sub(LINES_AROUND).max(1)..=source.line_count().min(line + LINES_AROUND),
        };
        let text = source.lines(lines.clone());
        let Some(left) = room.checked_sub(text.len()) else { continue };
        room = left;
        let within = around.map(|it| format!(", in {} ({}-{})", it.qualified(), it.first_line, it.last_line));
        let heading = format!("{path}, lines {}-{}{}:", lines.start(), lines.end(), within.unwrap_or_default());
        let rest = Rest::Lines { first: *lines.start() as u64, more: None };
        output = output.if_room(Output::from(one_line(&heading, 600)).quote(text, rest));
        quoted.push((path, lines));
    }
    output
}

/// Finds the innermost definition of several lines that holds `line`.
fn enclosing<'a>(source: &Source, symbols: &'a [Symbol], line: usize) -> Option<&'a Symbol> {
    let holds = |it: &&Symbol| it.last_line > it.first_line && (it.leading_line(source)..=it.last_line).contains(&line);
    symbols.iter().filter(holds).min_by_key(|symbol| symbol.last_line - symbol.first_line)
}

/// Gives the outline that follows a read of `bytes` bytes, should that be cut, now or when the message is fitted.
pub(crate) fn outline_if_cut(view: &dyn View, typed: &str, bytes: usize, is_cut: bool) -> Output {
    if !is_cut && bytes < MIN_OUTLINED_BYTES {
        return Output::default();
    }
    let Some((text, path)) = view.resolve(typed).ok().and_then(|path| Some((view.text(&path)?, path))) else {
        return Output::default();
    };
    let symbols = Source::new(&path, text.as_bytes()).symbols();
    let is_major = |it: &&Symbol| !matches!(it.kind, Kind::Field | Kind::Variable | Kind::Constant | Kind::Declaration);
    let entry = |it: &Symbol| (it.last_line as u64, format!("{} {}-{}", it.qualified(), it.first_line, it.last_line));
    Output::default().outline(symbols.iter().filter(is_major).map(entry).collect())
}

/// Adds the paths that are like `typed` to a refusal that says that nothing is there.
pub fn with_near_paths(view: &dyn View, typed: &str, refusal: Refusal) -> Refusal {
    let is_about_absence = |path: &str| refusal.output.render().contains(&Error::NotFound(path.into()).to_string());
    let Some(missing) = view.resolve(typed).ok().filter(|path| is_about_absence(path)) else { return refusal };
    let files = view.files("").shown;
    let folders = files.iter().flat_map(|file| path::ancestors(file));
    let paths: std::collections::BTreeSet<_> = files.iter().map(String::as_str).chain(folders).collect();
    let wanted = missing.to_lowercase();
    let mut near: Vec<_> =
        paths.into_iter().filter_map(|it| Some((likeness(&wanted, &it.to_lowercase())?, it))).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    if near.is_empty() {
        return refusal;
    }
    let listed: Vec<_> =
        near.iter().take(MAX_NEAR_PATHS).map(|(_, path)| format!("`{}`", one_line(path, 300))).collect();
    Refusal { output: refusal.output.say(format!("Near paths: {}.", listed.join(", "))), ..refusal }
}

/// Says how alike two paths are, if their names are alike apart from the extensions.
fn likeness(wanted: &str, path: &str) -> Option<f64> {
    let stem =
        |path| path::name(path).rsplit_once('.').filter(|it| !it.0.is_empty()).map_or(path::name(path), |it| it.0);
    let longest = stem(wanted).chars().count().max(stem(path).chars().count());
    let names = 1.0 - strsim::osa_distance(stem(wanted), stem(path)) as f64 / longest as f64;
    (names >= MIN_NAME_LIKENESS).then(|| names + strsim::normalized_levenshtein(wanted, path))
}
