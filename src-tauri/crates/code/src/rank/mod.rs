//! Ranks a project's code against a request, so that the first message can quote what the model would ask for.
//!
//! There are two stages. [`files`] scores every text file from an index of its words, which needs no grammar. The
//! best are then read, parsed and cut into [`pieces`], which [`passages`] scores by their text, the definitions around
//! them and the references between them. Nothing is kept in memory between requests: a project that is slow to read
//! has its index in a file instead.

mod cache;
mod files;
mod passages;
mod pieces;
mod request;
mod score;
mod selection;
mod terms;
mod words;

use std::cmp::Reverse;
use std::path::Path;

use codedrop_files::{Root, Stat};
use files::Candidate;
use passages::{ReadFile, Scored};
use rayon::prelude::*;
use request::Request;
pub use selection::Passage;

use crate::index::sweep;
use crate::{Purpose, Source, Stopped};

/// The second stage reads at most so many files, and stops once it has so many bytes.
const MAX_READ_FILES: usize = 32;
const MAX_READ_BYTES: u64 = 2 << 20;
/// Larger files of source, and of anything else, are generated or are data.
const MAX_SOURCE_FILE_BYTES: u64 = 1 << 20;
const MAX_OTHER_FILE_BYTES: u64 = 256 << 10;

/// A request, and what the ranking may look at.
pub struct Ranker<'a> {
    pub root: &'a Root,
    /// Whether a file may be read. It is asked of every file, and no other is opened.
    pub visible: &'a (dyn Fn(&str) -> bool + Sync),
    /// Files that the user has been working on.
    pub changed: &'a [String],
    /// Where a large project's index is kept between requests, outside the project.
    pub cache: Option<&'a Path>,
    /// Is asked before each file is read, and ends the indexing.
    /// The ranking goes on with the files that it has, and the next request reads the others.
    pub stopped: Stopped<'a>,
}

/// The pieces of the best files, each with the chance that the request needs it.
#[derive(Default)]
pub struct Ranking {
    /// How many of the project's text files were indexed in time, and how many were not.
    pub indexed: usize,
    pub unread: usize,
    files: Vec<ReadFile>,
    pieces: Vec<Scored>,
}

impl Ranker<'_> {
    /// Ranks the project against `request`. `quotable` has the last word on each of the few files that might be quoted.
    pub fn rank(&self, request: &str, quotable: &dyn Fn(&str) -> bool) -> Ranking {
        let request = Request::new(request);
        let wanted = self.text_files(&request);
        let total = wanted.len();
        let index = words::refresh(self.root, wanted, self.cache.map(cache::load).unwrap_or_default(), self.stopped);
        let indexed = index.files.len();
        let rank_files = || files::rank(&index.files, &request, self.changed);
        let (ranked, ()) = rayon::join(rank_files, || cache::save_if_worthwhile(self.cache, &index));
        drop(index);

        let mut room = MAX_READ_BYTES;
        let mut best = Vec::new();
        // A small project's source is worth quoting even if the request shares no word with it.
        let is_small = total <= MAX_READ_FILES;
        let is_worth_reading = |it: &Candidate| it.is_related || is_small && Purpose::of(&it.path) == Purpose::Source;
        for candidate in ranked.candidates.into_iter().filter(is_worth_reading) {
            if room == 0 || best.len() == MAX_READ_FILES {
                break;
            }
            if quotable(&candidate.path) {
                room = room.saturating_sub(self.root.stat(&candidate.path).ok().flatten().map_or(0, |stat| stat.size));
                best.push(candidate);
            }
        }
        let read = best.into_par_iter().filter_map(|candidate| {
            let source = Source::read(self.root, &candidate.path).ok()?;
            Some(ReadFile { symbols: source.symbols(), source, candidate })
        });
        let files: Vec<_> = read.collect();
        let pieces = passages::rank(&files, &request, &ranked.rarities);
        Ranking { indexed, unread: total - indexed, files, pieces }
    }

    /// Indexes what earlier requests had no time for, so that the next finds it in the cache.
    pub fn complete_index(&self) {
        let wanted = self.text_files(&Request::new(""));
        let index = words::refresh(self.root, wanted, self.cache.map(cache::load).unwrap_or_default(), self.stopped);
        cache::save_if_worthwhile(self.cache, &index);
    }

    /// Lists the files to index, with those first that should be read if time runs out.
    fn text_files(&self, request: &Request) -> Vec<(String, Stat)> {
        let in_order = |(path, stat): (String, Stat)| {
            let purpose = Purpose::of(&path);
            let max_bytes = if purpose == Purpose::Source { MAX_SOURCE_FILE_BYTES } else { MAX_OTHER_FILE_BYTES };
            if purpose == Purpose::Artifact || stat.size > max_bytes || !(self.visible)(&path) {
                return None;
            }
            let shared_terms = files::places_in(&path, request).len();
            Some(((Reverse(shared_terms), purpose, stat.size > MAX_OTHER_FILE_BYTES), (path, stat)))
        };
        let mut wanted: Vec<_> = sweep(self.root, |_| true).into_par_iter().filter_map(in_order).collect();
        wanted.par_sort_by_key(|(order, _)| *order);
        wanted.into_iter().map(|(_, file)| file).collect()
    }
}
