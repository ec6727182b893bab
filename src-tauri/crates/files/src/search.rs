//! Searches files for a regex, in parallel, with results in the order of their paths.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::sync::atomic::{AtomicUsize, Ordering};

use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{Searcher, SearcherBuilder, sinks};
use rayon::prelude::*;

use crate::read::{MAX_LOADED_BYTES, Stream};
use crate::text::binary_kind;
use crate::{Error, Glob, Kind, Result, Root, Walker};

const MAX_HITS: usize = 200;
const MAX_LINE_BYTES: usize = 300;
/// A line longer than this is not searched.
const MAX_BUFFERED_BYTES: usize = 16 << 20;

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

struct Searched<'a> {
    path: &'a str,
    lines: Vec<String>,
    /// Nothing went wrong.
    whole: bool,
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
                let mut found = Walker::new(self).walk(start);
                if let Some(glob) = query.glob {
                    found = glob.select(found, start);
                }
                let files = found.into_iter().filter(|found| found.kind == Kind::File && !found.ignored);
                files.map(|found| found.path).collect()
            }
            _ => self.open_file(start).map(|_| vec![start.to_owned()])?,
        };
        let all = paths.len();
        paths = paths.into_par_iter().filter(|path| (query.visible)(path)).collect();
        hits.hidden = all - paths.len();
        let worker = || {
            let searcher = SearcherBuilder::new().bom_sniffing(false).heap_limit(Some(MAX_BUFFERED_BYTES)).build();
            Worker { searcher, matcher: matcher.clone(), locator: locator.clone(), buffer: Vec::new() }
        };
        let mut rest = &paths[..];
        while !rest.is_empty() && hits.lines.len() <= MAX_HITS {
            let (searched, found) = self.search_until_full(rest, worker);
            let matched = found.iter().filter(|file| !file.lines.is_empty() && file.path != start);
            let twins = self.twins_of(&matched.map(|file| file.path.to_owned()).collect::<Vec<_>>());
            for Searched { path, lines, whole } in found {
                // A hard link to a hidden file is that file.
                if twins.get(path).is_some_and(|twins| !twins.iter().all(|twin| (query.visible)(twin))) {
                    hits.hidden += 1;
                } else if hits.lines.len() <= MAX_HITS {
                    hits.lines.extend(lines);
                    hits.unreadable.extend((!whole).then(|| path.to_owned()));
                }
            }
            rest = &rest[searched..];
        }
        hits.cut = hits.lines.len() > MAX_HITS;
        hits.lines.truncate(MAX_HITS);
        Ok(hits)
    }

    /// Searches the first of `paths`, until they have too many hits. Gives how many it took, and those worth a word.
    fn search_until_full<'a>(
        &self,
        paths: &'a [String],
        worker: impl Fn() -> Worker + Sync,
    ) -> (usize, Vec<Searched<'a>>) {
        let next = AtomicUsize::new(0);
        let hits = AtomicUsize::new(0);
        // Files are handed out one by one and in order, so a run of large ones is shared, and no gap is left.
        let work = |_| {
            let mut worker = worker();
            let mut found = Vec::new();
            while hits.load(Ordering::Relaxed) <= MAX_HITS {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(path) = paths.get(index) else { break };
                let file = worker.search(self, path);
                if !file.lines.is_empty() || !file.whole {
                    hits.fetch_add(file.lines.len(), Ordering::Relaxed);
                    found.push((index, file));
                }
            }
            found
        };
        let threads = rayon::current_num_threads().min(paths.len());
        let mut found: Vec<_> = (0..threads).into_par_iter().flat_map_iter(work).collect();
        found.sort_unstable_by_key(|(index, _)| *index);
        (next.into_inner().min(paths.len()), found.into_iter().map(|(_, file)| file).collect())
    }
}

impl Worker {
    fn search<'a>(&mut self, root: &Root, path: &'a str) -> Searched<'a> {
        let Self { searcher, matcher, locator, buffer } = self;
        let mut lines = Vec::new();
        let sink = sinks::Lossy(|number, line: &str| {
            lines.push(format!("{path}:{number}: {}", around_hit(line.trim_end_matches(['\r', '\n']), locator)));
            Ok(lines.len() <= MAX_HITS)
        });
        let searched = root.open_at_once(path).map_err(io::Error::other).and_then(|(mut file, size)| {
            let Some(bytes) = load(&mut file, size, buffer)? else {
                return match root.stream(path, file)? {
                    Stream::Text(_, reader) => searcher.search_reader(&*matcher, reader, sink),
                    Stream::Binary(_) => Ok(()),
                };
            };
            if binary_kind(bytes).is_some() {
                return Ok(());
            }
            let format = root.format_of(path, bytes);
            match &bytes[format.bom..] {
                bytes if format.encoding == encoding_rs::UTF_8 => searcher.search_slice(&*matcher, bytes, sink),
                bytes => searcher.search_slice(&*matcher, format.decode(bytes).as_bytes(), sink),
            }
        });
        Searched { path, lines, whole: searched.is_ok() }
    }
}

/// A file's bytes, usually by one read. `None`, and the file at its start, if it is large or has outgrown `size`.
fn load<'a>(file: &mut File, size: u64, buffer: &'a mut Vec<u8>) -> io::Result<Option<&'a [u8]>> {
    if size > MAX_LOADED_BYTES {
        return Ok(None);
    }
    let size = size as usize;
    let mut filled = 0;
    buffer.resize(buffer.len().max(size + 1), 0);
    loop {
        match file.read(&mut buffer[filled..=size]) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(count) if filled + count > size => return file.rewind().map(|()| None),
            Ok(count) if count == 0 || filled + count == size => return Ok(Some(&buffer[..filled + count])),
            read => filled += read?,
        }
    }
}

fn around_hit(line: &str, locator: &regex::Regex) -> String {
    if line.len() <= MAX_LINE_BYTES {
        return line.to_owned();
    }
    let start =
        line.floor_char_boundary(locator.find(line).map_or(0, |hit| hit.start()).saturating_sub(MAX_LINE_BYTES / 3));
    let end = line.floor_char_boundary(start + MAX_LINE_BYTES);
    format!("{}{}{}", if start > 0 { "…" } else { "" }, &line[start..end], if end < line.len() { "…" } else { "" })
}
