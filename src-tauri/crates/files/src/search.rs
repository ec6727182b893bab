//! Searches files for a regex, in parallel, with results in the order of their paths.

use std::io::{self, Read};

use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{Searcher, SearcherBuilder, sinks};
use rayon::prelude::*;

use crate::read::{MOST_LOADED_BYTES, Stream};
use crate::text::binary_kind;
use crate::{Error, Glob, Kind, Result, Root, Walker};

const MOST_HITS: usize = 200;
const MOST_LINE_BYTES: usize = 300;
/// A line longer than this is not searched.
const MOST_BUFFERED_BYTES: usize = 16 << 20;
const FILES_AT_ONCE: usize = 2048;

pub struct Query<'a> {
    pub pattern: &'a str,
    pub glob: Option<&'a Glob>,
    pub visible: &'a (dyn Fn(&str) -> bool + Sync),
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Hits {
    /// Each as `path:line: text`.
    pub lines: Vec<String>,
    /// There are more.
    pub cut: bool,
    /// Files that were left out because they may not be read.
    pub hidden: usize,
    /// Files that could not be searched to their end.
    pub unreadable: Vec<String>,
}

struct Worker {
    searcher: Searcher,
    matcher: RegexMatcher,
    /// Finds the place of a hit in a long line.
    locator: regex::Regex,
    buffer: Vec<u8>,
}

impl Root {
    /// Searches the file or the folder at `start`.
    pub fn search(&self, start: &str, query: &Query<'_>) -> Result<Hits> {
        let refused = |error: String| {
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Error::Refused(format!(
                "The pattern is not a regex for one line: {cause}. Put `\\` before a literal bracket or dot."
            ))
        };
        let locator = regex::Regex::new(query.pattern).map_err(|error| refused(error.to_string()))?;
        let mut builder = RegexMatcherBuilder::new();
        builder.multi_line(true).crlf(true).line_terminator(Some(b'\n'));
        let matcher = builder.build(query.pattern).map_err(|error| refused(error.to_string()))?;
        let mut hits = Hits::default();
        let mut paths = match self.stat(start)?.ok_or_else(|| Error::NotFound(start.into()))?.kind {
            Some(Kind::Folder) => {
                let files = Walker::new(self)
                    .walk(start)
                    .into_iter()
                    .filter(|found| found.kind == Kind::File && !found.ignored);
                files
                    .map(|found| found.path)
                    .filter(|path| query.glob.is_none_or(|glob| glob.matches(path, start)))
                    .collect()
            }
            _ => self.open_file(start).map(|_| vec![start.to_owned()])?,
        };
        let all = paths.len();
        paths = paths.into_par_iter().filter(|path| (query.visible)(path)).collect();
        hits.hidden = all - paths.len();
        let worker = || {
            let searcher = SearcherBuilder::new().bom_sniffing(false).heap_limit(Some(MOST_BUFFERED_BYTES)).build();
            Worker { searcher, matcher: matcher.clone(), locator: locator.clone(), buffer: Vec::new() }
        };
        // Batches start small, so that a pattern that matches everywhere ends early.
        let (mut rest, mut batch_size) = (&paths[..], 64);
        while !rest.is_empty() && hits.lines.len() <= MOST_HITS {
            let (batch, later) = rest.split_at(rest.len().min(batch_size));
            (rest, batch_size) = (later, FILES_AT_ONCE.min(batch_size * 2));
            let found: Vec<_> =
                batch.par_iter().with_min_len(32).map_init(worker, |worker, path| worker.search(self, path)).collect();
            let matched = batch.iter().zip(&found).filter(|(path, (lines, _))| !lines.is_empty() && *path != start);
            let twins = self.twins_of(&matched.map(|(path, _)| path.clone()).collect::<Vec<_>>());
            for (path, (lines, whole)) in batch.iter().zip(found) {
                // A hard link to a hidden file is that file.
                if twins.get(path).is_some_and(|twins| !twins.iter().all(|twin| (query.visible)(twin))) {
                    hits.hidden += 1;
                    continue;
                }
                hits.lines.extend(lines);
                hits.unreadable.extend((!whole).then(|| path.clone()));
            }
        }
        hits.cut = hits.lines.len() > MOST_HITS;
        hits.lines.truncate(MOST_HITS);
        Ok(hits)
    }
}

impl Worker {
    /// The hits in one file, and whether nothing went wrong.
    fn search(&mut self, root: &Root, path: &str) -> (Vec<String>, bool) {
        let Self { searcher, matcher, locator, buffer } = self;
        let mut lines = Vec::new();
        let sink = sinks::Lossy(|number, line: &str| {
            lines.push(format!("{path}:{number}: {}", around_hit(line.trim_end_matches(['\r', '\n']), locator)));
            Ok(lines.len() <= MOST_HITS)
        });
        let searched = root.open_file(path).map_err(io::Error::other).and_then(|mut file| {
            buffer.clear();
            if (&file).take(MOST_LOADED_BYTES + 1).read_to_end(buffer)? as u64 > MOST_LOADED_BYTES {
                io::Seek::rewind(&mut file)?;
                return match root.stream(path, file)? {
                    Stream::Text(_, reader) => searcher.search_reader(&*matcher, reader, sink),
                    Stream::Binary(_) => Ok(()),
                };
            } else if binary_kind(buffer).is_some() {
                return Ok(());
            }
            let format = root.format_of(path, buffer);
            match &buffer[format.bom..] {
                bytes if format.encoding == encoding_rs::UTF_8 => searcher.search_slice(&*matcher, bytes, sink),
                bytes => searcher.search_slice(&*matcher, format.decode(bytes).as_bytes(), sink),
            }
        });
        (lines, searched.is_ok())
    }
}

fn around_hit(line: &str, locator: &regex::Regex) -> String {
    if line.len() <= MOST_LINE_BYTES {
        return line.to_owned();
    }
    let start =
        line.floor_char_boundary(locator.find(line).map_or(0, |hit| hit.start()).saturating_sub(MOST_LINE_BYTES / 3));
    let end = line.floor_char_boundary(start + MOST_LINE_BYTES);
    format!("{}{}{}", if start > 0 { "…" } else { "" }, &line[start..end], if end < line.len() { "…" } else { "" })
}
